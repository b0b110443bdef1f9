#pragma once

// Bounds on rounding, from which rays take their distance to a surface.

namespace raykiln {

/// The largest relative error of one float operation.
inline constexpr float roundoff = 0x1p-24F;

/// Covers the dozen roundings, at most, between a mesh's vertices and a ray's end in the tree's space. From
/// this far off a plane, relative to its coordinates, `accel` also decides a hit without its slow exact test.
inline constexpr float relative_clearance = 16 * roundoff;

}  // namespace raykiln
