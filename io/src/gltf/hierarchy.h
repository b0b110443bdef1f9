#pragma once

#include <vector>

#include "gltf/document.h"
#include "raykiln/scene/vectors.h"

namespace raykiln::io::gltf {

struct Hierarchy {
    /// For every node of the file, since a joint need not be in the scene.
    std::vector<M44d> world_from_nodes{};
    /// The nodes of the default scene, depth first. A file without scenes shows all its nodes.
    std::vector<int> shown{};
};

/// Fails unless the nodes form trees.
[[nodiscard]] Hierarchy read_hierarchy(const Document& document);

/// Where a node's EXT_mesh_gpu_instancing repeats its mesh, in the node's space. Without that, one identity.
/// Fails if there are more than `most`.
[[nodiscard]] std::vector<M44d> node_from_instances(const Document& document, int node, std::size_t most);

}  // namespace raykiln::io::gltf
