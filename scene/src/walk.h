#pragma once

#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/placement.h"

namespace raykiln {

/// Sound matrices can multiply to one that is not.
inline void check_fits_floats(const M44d& matrix) {
    double sum = 0;
    for (const double element : std::span(matrix.getValue(), 16)) {
        sum += std::abs(element);
    }
    if (!(sum <= std::numeric_limits<float>::max())) {
        throw Error("the matrices of nested instances multiply to more than a float can hold");
    }
}

/// Calls `visit(group, world_from_group)` for the root and every placed group, depth first. The stack is on
/// the heap, because a file decides how deep groups nest.
template <class Visit>
void for_each_placed_group(const Scene& scene, Visit visit) {
    struct Level {
        std::span<const Placement> remaining;
        M44d world_from_group;
    };
    check_placements(scene);
    visit(scene.root, M44d{});
    std::vector<Level> levels{{scene.root.placements, M44d{}}};
    while (!levels.empty()) {
        Level& parent = levels.back();
        if (parent.remaining.empty()) {
            levels.pop_back();
            continue;
        }
        const Placement& placement = parent.remaining.front();
        parent.remaining = parent.remaining.subspan(1);
        const Group& group = scene.groups[placement.group];
        const M44d world_from_group = M44d(placement.parent_from_group) * parent.world_from_group;
        check_fits_floats(world_from_group);
        visit(group, world_from_group);
        levels.push_back({group.placements, world_from_group});
    }
}

/// Calls `visit(mesh_index, world_from_mesh)` in the order of `place_meshes`.
template <class Visit>
void for_each_placed_mesh(const Scene& scene, Visit visit) {
    for_each_placed_group(scene, [&](const Group& group, const M44d& world_from_group) {
        for (const std::uint32_t mesh : group.meshes) {
            visit(mesh, world_from_group);
        }
    });
}

}  // namespace raykiln
