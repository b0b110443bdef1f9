#pragma once

#include <span>
#include <vector>

#include "formats/gltf/budget.h"
#include "formats/gltf/document.h"
#include "raykiln/scene/mesh.h"

namespace raykiln::io::gltf {

struct Skin {
    /// Among the file's skins.
    int index = 0;
    /// For each joint, from the mesh's space to the world.
    const std::vector<M44d>* joints = nullptr;
    /// For a vertex that no joint holds.
    M44d world_from_node{};
};

/// Four joints of each vertex, and their weights. A joint with any weight exists.
struct Influences {
    std::vector<V4f> joints{};
    std::vector<V4f> weights{};
};

[[nodiscard]] std::vector<M44d> joint_matrices(const Document& document, int skin,
                                               std::span<const M44d> world_from_nodes, Budget& budget);

/// Moves a mesh into the world by linear blend skinning (glTF 2.0, section 3.7.3). Its positions are returned
/// in place of being changed, since they may lie too far from the origin for floats.
[[nodiscard]] std::vector<V3d> apply_skin(const Skin& skin, std::span<const Influences> influences,
                                          Mesh& mesh);

}  // namespace raykiln::io::gltf
