#pragma once

// What both forms of `render info` tell of a scene.

#include <string_view>
#include <vector>

#include "raykiln/scene/scene.h"

namespace raykiln::cli {

/// The length of the longest side, which bounds what rounding to floats has cost a coordinate.
[[nodiscard]] double extent_of(const Box3d& bounds);

[[nodiscard]] Box3d tidy_bounds(const Scene& scene);

/// Depth first from the root. Those inside a group are listed once, however often it is placed.
[[nodiscard]] std::vector<const Placement*> nodes_of(const Scene& scene);

[[nodiscard]] std::string_view light_type(const Light& light);

}  // namespace raykiln::cli
