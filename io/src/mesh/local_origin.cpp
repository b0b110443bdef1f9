#include "mesh/local_origin.h"

#include <algorithm>
#include <utility>

#include "raykiln/scene/internal/origin.h"
#include "raykiln/scene/placement.h"

namespace raykiln::io {

LocalPoints to_local_points(std::span<const V3d> points) {
    LocalPoints local{.origin = local_origin(points), .points = std::vector<V3f>(points.size())};
    std::ranges::transform(points, local.points.begin(),
                           [&](const V3d& point) { return V3f(point - local.origin); });
    return local;
}

void place_root_meshes(Scene& scene, const V3d& origin) {
    if (origin == V3d(0)) {
        return;
    }
    const auto group = static_cast<std::uint32_t>(scene.groups.size());
    scene.groups.push_back({.meshes = std::exchange(scene.root.meshes, {})});
    scene.root.placements.push_back(make_placement(group, M44d().setTranslation(origin)));
}

}  // namespace raykiln::io
