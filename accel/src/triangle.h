#pragma once

// One face of a mesh, in double precision.

#include <array>
#include <cmath>
#include <cstddef>

#include "mesh_view.h"
#include "vec3d.h"

namespace raykiln::accel {

using Triangle = std::array<Vec3d, 3>;

inline Triangle triangle_of(const MeshView& mesh, std::size_t face) {
    return {vec::widen(mesh.corner(face, 0)), vec::widen(mesh.corner(face, 1)),
            vec::widen(mesh.corner(face, 2))};
}

/// Points to the front, and is twice as long as the area.
inline Vec3d area_normal(const Triangle& p) {
    return vec::cross(vec::minus(p[1], p[0]), vec::minus(p[2], p[0]));
}

/// Whether the corners are finite and span some area.
inline bool can_be_hit(const Triangle& triangle) {
    const Vec3d normal = area_normal(triangle);
    const double length_squared = vec::dot(normal, normal);
    return length_squared > 0 && std::isfinite(length_squared);
}

}  // namespace raykiln::accel
