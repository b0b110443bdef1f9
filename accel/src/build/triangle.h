#pragma once

// One face of a mesh: its box, and its corners in double precision.

#include <array>
#include <cmath>
#include <cstddef>

#include "build/box.h"
#include "mesh_view.h"
#include "vec3d.h"

namespace raykiln::accel::build {

inline Box corner_box(const MeshView& mesh, std::size_t face) {
    Box box;
    for (std::size_t i = 0; i < 3; ++i) {
        box.extend(to_float4(mesh.corner(face, i)));
    }
    return box;
}

using Triangle = std::array<vec::Vec3d, 3>;

inline Triangle triangle_of(const MeshView& mesh, std::size_t face) {
    return {vec::widen(mesh.corner(face, 0)), vec::widen(mesh.corner(face, 1)),
            vec::widen(mesh.corner(face, 2))};
}

/// Points to the front, and is twice as long as the area.
inline vec::Vec3d area_normal(const Triangle& p) {
    return vec::cross(vec::minus(p[1], p[0]), vec::minus(p[2], p[0]));
}

/// Whether the corners are finite and span some area.
inline bool can_be_hit(const Triangle& triangle) {
    const vec::Vec3d normal = area_normal(triangle);
    const double length_squared = vec::dot(normal, normal);
    return length_squared > 0 && std::isfinite(length_squared);
}

}  // namespace raykiln::accel::build
