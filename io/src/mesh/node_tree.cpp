#include "mesh/node_tree.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace raykiln::io {
namespace {

/// A difference of products of floats that is below this share of those products may be only rounding.
constexpr double cancellation_limit = 0x1p-21;

/// Whether the determinant would keep its sign if the elements were rounded another way.
bool has_certain_volume(const M44d& matrix) {
    const M44d m{M44f(matrix)};
    double volume = 0;
    double terms = 0;
    for (int i = 0; i < 3; ++i) {
        const double even = m[0][i] * m[1][(i + 1) % 3] * m[2][(i + 2) % 3];
        const double odd = m[0][i] * m[1][(i + 2) % 3] * m[2][(i + 1) % 3];
        volume += even - odd;
        terms += std::abs(even) + std::abs(odd);
    }
    return std::abs(volume) > cancellation_limit * terms;
}

}  // namespace

std::optional<M44d> invertible_placement(const M44d& matrix) {
    if (has_certain_volume(matrix)) {
        return matrix;
    }
    // The cofactors of a matrix of rank 2 take the direction that it loses to the normal of its plane, and
    // all across that direction to zero. Adding some of them makes the determinant positive.
    std::array<V3d, 3> cofactors{};
    double area = 0;
    for (int i = 0; i < 3; ++i) {
        const V3d a = row_of(matrix, (i + 1) % 3);
        const V3d b = row_of(matrix, (i + 2) % 3);
        cofactors[i] = a.cross(b);
        if (cofactors[i].length() > cancellation_limit * a.length() * b.length()) {
            area = std::max(area, cofactors[i].length());
        }
    }
    // The least thickness that survives rounding, as a power of two times the scale within the plane.
    for (int power = -26; area > 0 && power < -8; ++power) {
        M44d thickened = matrix;
        for (int row = 0; row < 3; ++row) {
            for (int column = 0; column < 3; ++column) {
                thickened[row][column] += std::ldexp(cofactors[row][column] / std::sqrt(area), power);
            }
        }
        if (has_certain_volume(thickened)) {
            return thickened;
        }
    }
    // A matrix of extreme proportions may still have an inverse as it is.
    return area > 0 && M44d(M44f(matrix)).determinant() != 0 ? std::optional(matrix) : std::nullopt;
}

V3d point_looked_at(const V3d& eye, const V3d& forward, const Box3d& subject) {
    // A nearer point would leave the direction to the rounding of the eye's coordinates, which are measured
    // from the subject if that is far from the origin.
    constexpr double nearest_share = 0.01;
    if (subject.isEmpty()) {
        return eye + forward * std::max(1.0, nearest_share * eye.length());
    }
    const V3d to_subject = subject.center() - eye;
    const double depth = std::max(to_subject.dot(forward), subject.size().length() / 8);
    const double nearest = nearest_share * std::min(eye.length(), to_subject.length());
    return eye + forward * std::max(depth > 0 ? depth : 1, nearest);
}

}  // namespace raykiln::io
