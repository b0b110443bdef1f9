#pragma once

// Double-precision vector algebra, for the few places where floats are not enough.

#include <algorithm>
#include <array>
#include <cmath>

#include "raykiln/accel/ray.h"

namespace raykiln::accel {

using Vec3d = std::array<double, 3>;

/// A 3 x 4 matrix by columns.
using Affine = std::array<Vec3d, 4>;

/// Empty when `lower` is above `upper`.
struct Box3d {
    Vec3d lower;
    Vec3d upper;
};

inline bool is_finite(const Vec3& v) {
    return std::isfinite(v[0]) && std::isfinite(v[1]) && std::isfinite(v[2]);
}

namespace vec {

inline Vec3d widen(const Vec3& v) { return {v[0], v[1], v[2]}; }
inline Vec3 narrow(const Vec3d& v) {
    return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2])};
}
inline Vec3d plus(const Vec3d& a, const Vec3d& b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Vec3d minus(const Vec3d& a, const Vec3d& b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Vec3d times(const Vec3d& v, double s) { return {v[0] * s, v[1] * s, v[2] * s}; }
inline Vec3d absolute(const Vec3d& v) { return {std::abs(v[0]), std::abs(v[1]), std::abs(v[2])}; }
inline double dot(const Vec3d& a, const Vec3d& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

inline Vec3d cross(const Vec3d& a, const Vec3d& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline double length(const Vec3d& v) { return std::sqrt(dot(v, v)); }
inline Vec3d normalized(const Vec3d& v) { return times(v, 1 / length(v)); }
inline Vec3 unit(const Vec3d& v) { return narrow(normalized(v)); }

inline Vec3d map_vector(const Affine& m, const Vec3d& v) {
    return plus(plus(times(m[0], v[0]), times(m[1], v[1])), times(m[2], v[2]));
}

inline Vec3d map_point(const Affine& m, const Vec3d& p) { return plus(map_vector(m, p), m[3]); }

/// A bound on how much a transform lengthens any vector, from Gershgorin's circles for A^T A and for A A^T.
/// It is exact for a rotation before or after a scaling.
inline double most_scale(const Affine& m) {
    const auto bound = [](const std::array<Vec3d, 3>& vectors) {
        double most = 0;
        for (const Vec3d& v : vectors) {
            most = std::max(most, std::abs(dot(v, vectors[0])) + std::abs(dot(v, vectors[1])) +
                                      std::abs(dot(v, vectors[2])));
        }
        return std::sqrt(most);
    };
    const auto row = [&](std::size_t k) { return Vec3d{m[0][k], m[1][k], m[2][k]}; };
    return std::min(bound({m[0], m[1], m[2]}), bound({row(0), row(1), row(2)}));
}

}  // namespace vec
}  // namespace raykiln::accel
