#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "formats/gltf/budget.h"
#include "formats/gltf/hierarchy.h"
#include "formats/gltf/materials.h"
#include "formats/gltf/primitive.h"

namespace raykiln::io::gltf {

/// Adds to a scene one group for each pose of each mesh that it shows. Their primitives are read at the end,
/// all at once.
class Meshes {
public:
    Meshes(const Document& document, const Hierarchy& hierarchy, Scene& scene, Budget& budget, Report& report)
        : document_(document),
          hierarchy_(hierarchy),
          scene_(scene),
          budget_(budget),
          report_(report),
          materials_(document, scene, budget, report) {}

    /// An index into `Scene::groups`. With a skin the group is in world space, measured from
    /// `origin_of_skin`, and otherwise in the node's space.
    [[nodiscard]] std::uint32_t group_of(int node);

    /// Whether the chosen animation changes the shape of the node's mesh.
    [[nodiscard]] bool is_reshaped(int node) const;

    /// Fills in the meshes and their images. Call it after the last `group_of`. See `ReadOptions::earlier`.
    void unpack(const Scene* earlier);

    /// Zero unless what the skin moves lies far from the origin. Known after `unpack`.
    [[nodiscard]] V3d origin_of_skin(int skin) const;

private:
    [[nodiscard]] const Skin* skin_of(int node);
    [[nodiscard]] std::uint32_t add_group(int mesh, const std::vector<double>& weights, const Skin* skin,
                                          bool is_animated);
    void draw_points_and_lines(std::vector<UnpackedPrimitive>& primitives);
    void round_skinned_positions(std::vector<UnpackedPrimitive>& primitives);

    const Document& document_;
    const Hierarchy& hierarchy_;
    Scene& scene_;
    Budget& budget_;
    Report& report_;
    Materials materials_;
    bool has_motion_ = std::count(hierarchy_.is_moved.begin(), hierarchy_.is_moved.end(), true) > 0;
    /// One for each mesh of the scene.
    std::vector<PrimitiveJob> jobs_;
    /// By the file's mesh and a node's own morph weights.
    std::map<std::pair<int, std::vector<double>>, std::uint32_t> group_of_pose_;
    std::map<int, std::vector<M44d>> joints_of_skin_;
    std::deque<Skin> skins_;
    std::map<int, V3d> origin_of_skin_;
};

}  // namespace raykiln::io::gltf
