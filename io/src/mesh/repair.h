#pragma once

#include <cmath>

#include "raykiln/scene/mesh.h"
#include "report.h"

namespace raykiln::io {

/// The largest coordinate of a scene. The square of a distance still fits a float.
inline constexpr float max_coordinate = 1e18F;

/// False for a point that is not finite, too.
template <class T>
[[nodiscard]] bool is_within_range(const Imath::Vec3<T>& p) {
    return std::abs(p.x) <= max_coordinate && std::abs(p.y) <= max_coordinate &&
           std::abs(p.z) <= max_coordinate;
}

inline constexpr const char* dropped_face_warning =
    "dropped a face with a corner that is not finite or is beyond 1e18";

/// Makes every number in a mesh usable, with a counted warning for each kind of repair: drops faces with a
/// corner out of range, gives zero or non-finite normals the direction of the faces around them, zeroes
/// non-finite texture coordinates, clamps colours and drops broken tangents. The indices must be valid.
void repair_mesh(Mesh& mesh, Report& report);

}  // namespace raykiln::io
