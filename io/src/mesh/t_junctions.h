#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "raykiln/scene/mesh.h"
#include "report.h"

namespace raykiln::io {

/// The vertex numbers of one polygon, in order.
using Outline = std::vector<std::uint32_t>;

/// Makes polygons that touch share their edges exactly, so that no ray slips between them. Vertices that
/// coincide become the lowest-numbered of them, and a vertex that lies on an edge is inserted into it. No
/// position changes, so attributes can be computed from the positions afterwards. An outline smaller than
/// the tolerance is left with fewer than three corners.
///
/// The tolerance is the rounding error of the coordinates concerned plus `slack`, the distance by which the
/// file's maker may have missed. Vertex numbers must be valid; polygons with a corner out of range are left
/// alone. Returns the number of insertions. Where edges overlap so much that the work would not be near
/// linear, it stops with a warning.
std::size_t close_t_junctions(std::span<const V3f> positions, std::span<Outline> polygons, double slack,
                              Report& report);

/// `add_polygon` for an outline with corners that are only nearly in line, as closing leaves them. If it is
/// otherwise convex, no triangle is a sliver along an edge, whose normal would be noise.
void add_seamed_polygon(Mesh& mesh, std::span<const std::uint32_t> corners, std::uint32_t material,
                        Report& report);

}  // namespace raykiln::io
