#pragma once

// Floats are fine near zero and coarse far from it, so a far model is measured from an origin of its own.

#include <span>

#include "raykiln/scene/scene.h"

namespace raykiln {

/// A point among most of the points, if those lie far from zero for their size, and otherwise zero. A few
/// strays, or the corners of a vast ground, have no say. Floats hold it exactly.
[[nodiscard]] V3d local_origin(std::span<const V3d> points);

/// The same for the scene's placed triangles. It throws like the functions of placement.h.
[[nodiscard]] V3d local_origin(const Scene& scene);

/// The nearest point of a grid whose step is a power of two above `size`, so that a small change of the
/// point seldom moves it.
[[nodiscard]] V3d snap_to_grid(const V3d& point, double size);

/// Rounds the positions of placements and lights to floats wherever that moves them by far less than the size
/// of a small triangle. Only far ones then keep a remainder.
void drop_negligible_remainders(Scene& scene);

}  // namespace raykiln
