#pragma once

// What the formats share that place meshes and cameras by a tree of nodes.

#include <optional>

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

/// The matrix by which to place what a file places by `matrix`, which must be within range. That is `matrix`
/// itself, unless it presses space flat, as a scale of (1, 1, 0) does. Faces then keep their area, but a
/// placement needs an inverse, so it gets a thickness near the precision of floats. Normals turn to the two
/// sides of the plane, and nothing is mirrored. There is none if space is pressed into a line or a point.
[[nodiscard]] std::optional<M44d> invertible_placement(const M44d& matrix);

/// A node's camera looks at no point, so we choose one as deep as the middle of `subject`.
[[nodiscard]] V3d point_looked_at(const V3d& eye, const V3d& forward, const Box3d& subject);

}  // namespace raykiln::io
