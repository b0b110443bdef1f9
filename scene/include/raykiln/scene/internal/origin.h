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

}  // namespace raykiln
