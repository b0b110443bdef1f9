#include "raykiln/scene/placement.h"

#include "raykiln/scene/internal/walk.h"
#include "totals.h"

namespace raykiln {

Placement make_placement(std::uint32_t group, const M44d& parent_from_group, std::string name) {
    const M44f rounded(parent_from_group);
    return {group, rounded, V3f(parent_from_group.translation() - V3d(rounded.translation())),
            std::move(name)};
}

M44d exact_matrix(const Placement& placement) {
    M44d matrix(placement.parent_from_group);
    for (int axis = 0; axis < 3; ++axis) {
        matrix[3][axis] += placement.translation_remainder[axis];
    }
    return matrix;
}

std::vector<MeshInstance> place_meshes(const Scene& scene) {
    std::vector<MeshInstance> instances;
    instances.reserve(static_cast<std::size_t>(checked_totals(scene).back().meshes));
    for_each_placed_mesh(scene, [&](const MeshInstance& instance) { instances.push_back(instance); });
    return instances;
}

std::vector<Light> place_lights(const Scene& scene) {
    std::vector<Light> lights;
    lights.reserve(static_cast<std::size_t>(checked_totals(scene).back().lights));
    for_each_placed_light(scene, [&](const Light& light) { lights.push_back(light); });
    return lights;
}

std::uint64_t placed_triangle_count(const Scene& scene) { return checked_totals(scene).back().triangles; }

}  // namespace raykiln
