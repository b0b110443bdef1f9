#include "raykiln/scene/placement.h"

#include "raykiln/scene/internal/walk.h"
#include "totals.h"

namespace raykiln {

std::vector<MeshInstance> place_meshes(const Scene& scene) {
    std::vector<MeshInstance> instances;
    instances.reserve(static_cast<std::size_t>(checked_totals(scene).back().meshes));
    for_each_placed_mesh(scene, [&](std::uint32_t mesh, const M44d& world_from_mesh) {
        instances.push_back({mesh, world_from_mesh});
    });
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
