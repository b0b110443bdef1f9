#pragma once

// A hit's barycentrics are floats, so they place it only to 2^-24 of its triangle. On a ground that is a
// million times the size of the model, that tears shadows and textures. Such hits are found again in doubles.

#include <optional>

#include "geometry/geometry.h"

namespace raykiln {

struct RefinedHit {
    V3d position{0};
    double u = 0;
    double v = 0;
    /// This far along the normal, the position is surely off the triangle's plane, also as floats.
    float clearance = 0;
};

/// Where the ray meets the plane of the hit's triangle, kept inside its edges. None for a ray along the
/// plane.
[[nodiscard]] std::optional<RefinedHit> refine_hit(const Geometry& geometry, const accel::Ray& ray,
                                                   const accel::Hit& hit);

}  // namespace raykiln
