#pragma once

// What the formats share that place meshes and cameras by a tree of nodes.

#include <algorithm>

#include "mesh/repair.h"

namespace raykiln::io {

/// The deepest real trees, of bones in ropes and hair, have some hundreds of levels.
inline constexpr int max_node_depth = 4096;

[[nodiscard]] inline V3d row_of(const M44d& matrix, int row) {
    return {matrix[row][0], matrix[row][1], matrix[row][2]};
}

[[nodiscard]] inline bool is_matrix_within_range(const M44d& matrix) {
    return is_within_range(row_of(matrix, 0)) && is_within_range(row_of(matrix, 1)) &&
           is_within_range(row_of(matrix, 2)) && is_within_range(row_of(matrix, 3));
}

/// Once it is rounded to floats, as a scene keeps it.
[[nodiscard]] inline bool is_singular(const M44d& matrix) { return M44d(M44f(matrix)).determinant() == 0; }

/// A node's camera looks at no point, so we choose one as deep as the middle of `subject`.
[[nodiscard]] inline V3d point_looked_at(const V3d& eye, const V3d& forward, const Box3d& subject) {
    // A nearer point would leave the direction to the rounding of the eye's coordinates.
    const double nearest = 0.01 * eye.length();
    const double depth =
        subject.isEmpty() ? 0 : std::max((subject.center() - eye).dot(forward), subject.size().length() / 8);
    return eye + forward * std::max(depth > 0 ? depth : 1, nearest);
}

}  // namespace raykiln::io
