#pragma once

#include <cstdint>
#include <vector>

#include "raykiln/scene/scene.h"

namespace raykiln {

/// What one placement of a group comes to. In doubles, which go to infinity where integers would wrap round.
struct Totals {
    double groups = 0;
    double meshes = 0;
    double lights = 0;
    double suns = 0;
    /// The most levels of groups below it.
    double depth = 0;
    /// Wraps round only in a scene that is past the limits.
    std::uint64_t triangles = 0;
};

/// One for each group, and last the root's. Throws as `check_placements` does.
[[nodiscard]] std::vector<Totals> checked_totals(const Scene& scene);

}  // namespace raykiln
