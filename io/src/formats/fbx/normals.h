#pragma once

// Normals of corners, for meshes that have none and for meshes that are deformed.

#include <span>
#include <vector>

#include "formats/fbx/polygons.h"

namespace raykiln::io::fbx {

/// For each corner, a corner that stands for all those around its control point that share one normal.
using Fans = std::vector<std::uint32_t>;

/// By the geometry's smoothing groups or smooth edges. Empty if it has neither, or nothing is smooth.
[[nodiscard]] Fans fans_of_smoothing(const Object& geometry, const Polygons& polygons, Document& document);

/// The fans that would give normals like these.
[[nodiscard]] Fans fans_of_normals(std::span<const V3f> normals, const Polygons& polygons);

/// For each corner, the mean normal of the polygons in its fan, with the control points at `points`.
[[nodiscard]] std::vector<V3f> mean_normals(const Fans& fans, const Polygons& polygons,
                                            std::span<const V3d> points);

}  // namespace raykiln::io::fbx
