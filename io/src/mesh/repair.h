#pragma once

#include <algorithm>
#include <span>

#include "raykiln/scene/internal/limits.h"
#include "raykiln/scene/mesh.h"
#include "report.h"

namespace raykiln::io {

[[nodiscard]] inline bool are_within_range(std::span<const V3f> positions,
                                           std::span<const std::uint32_t> vertices) {
    return std::all_of(vertices.begin(), vertices.end(),
                       [&](std::uint32_t vertex) { return is_within_range(positions[vertex]); });
}

inline constexpr const char* dropped_face_warning =
    "dropped a face with a corner that is not finite or is beyond 1e18";

/// Makes every number in a mesh usable, with a counted warning for each kind of repair: drops faces with a
/// corner out of range, gives zero or non-finite normals the direction of the faces around them, zeroes
/// non-finite texture coordinates, clamps colours and drops broken tangents. The indices must be valid.
void repair_mesh(Mesh& mesh, Report& report);

}  // namespace raykiln::io
