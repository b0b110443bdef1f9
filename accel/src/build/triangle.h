#pragma once

// Triangles in double precision, from which records are made.

#include <array>
#include <cmath>
#include <cstddef>

#include "mesh_view.h"
#include "tree.h"

namespace raykiln::accel::build {

using Triangle = std::array<Vec3d, 3>;

inline Vec3d to_double(const Vec3& v) { return {v[0], v[1], v[2]}; }
inline Vec3d difference(const Vec3d& a, const Vec3d& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Vec3d scaled(const Vec3d& v, double s) { return {v[0] * s, v[1] * s, v[2] * s}; }
inline double dot(const Vec3d& a, const Vec3d& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline Vec3d cross(const Vec3d& a, const Vec3d& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline Triangle triangle_of(const MeshView& mesh, std::size_t face) {
    return {to_double(mesh.corner(face, 0)), to_double(mesh.corner(face, 1)),
            to_double(mesh.corner(face, 2))};
}

/// Points to the front, and is twice as long as the area.
inline Vec3d area_normal(const Triangle& p) { return cross(difference(p[1], p[0]), difference(p[2], p[0])); }

/// Whether the corners are finite and span some area.
inline bool can_be_hit(const Triangle& triangle) {
    const Vec3d normal = area_normal(triangle);
    const double size = std::abs(normal[0]) + std::abs(normal[1]) + std::abs(normal[2]);
    return size > 0 && std::isfinite(size);
}

}  // namespace raykiln::accel::build
