#pragma once

#include <string_view>
#include <vector>

#include "mesh/polygon_tree.h"
#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::bmt {

[[nodiscard]] bool recognises(std::string_view bytes);

/// Throws `FormatError`. The geometry of a group becomes one mesh for each vertex format that it uses.
[[nodiscard]] Scene read(std::string_view bytes, Report& report);

/// The same, which also lists the polygons, and the triangles of meshes, in the order of the file.
[[nodiscard]] Scene read_with_polygons(std::string_view bytes, Report& report,
                                       std::vector<PolygonCorners>& polygons);

}  // namespace raykiln::io::bmt
