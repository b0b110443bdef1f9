#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/internal/check.h"
#include "raykiln/scene/internal/limits.h"
#include "raykiln/scene/internal/walk.h"
#include "raykiln/scene/placement.h"

namespace raykiln {
namespace {

// A reach is the largest size of a coordinate.

double mesh_reach(const Mesh& mesh) {
    float reach = 0;
    for (const V3f& p : mesh.positions) {
        reach = std::max(reach, std::max({std::abs(p.x), std::abs(p.y), std::abs(p.z)}));
    }
    return reach;
}

double moved_reach(double reach, const M44f& m) {
    const auto along = [&](int i) {
        return reach * (double{std::abs(m[0][i])} + std::abs(m[1][i]) + std::abs(m[2][i])) +
               std::abs(m[3][i]);
    };
    return std::max({along(0), along(1), along(2)});
}

/// An upper bound that expands nothing, and so spares nearly every scene the exact test.
bool is_surely_within_range(const Scene& scene) {
    std::vector<double> of_meshes(scene.meshes.size());
    std::ranges::transform(scene.meshes, of_meshes.begin(), mesh_reach);
    std::vector<double> of_groups;
    const auto fits = [&](const Group& group) {
        double reach = 1;  // Bounds the products of the matrices too.
        for (const std::uint32_t mesh : group.meshes) {
            reach = std::max(reach, of_meshes[mesh]);
        }
        for (const Placement& placement : group.placements) {
            reach = std::max(reach, moved_reach(of_groups[placement.group], placement.parent_from_group));
        }
        of_groups.push_back(reach);
        return reach <= max_coordinate;
    };
    for (const Group& group : scene.groups) {
        if (!fits(group)) {
            return false;
        }
    }
    return fits(scene.root);
}

}  // namespace

void check_reach(const Scene& scene) {
    if (scene.root.placements.empty()) {
        return;
    }
    if (!is_surely_within_range(scene)) {
        const Box3d bounds = placed_bounds(scene);
        if (!bounds.isEmpty() && !(is_within_range(bounds.min) && is_within_range(bounds.max))) {
            throw Error(fmt::format("instances reach beyond the limit of {} on coordinates", max_coordinate));
        }
    }
    for_each_placed_light(scene, [](const Light& /*light*/) {});  // Moving a light checks it.
}

}  // namespace raykiln
