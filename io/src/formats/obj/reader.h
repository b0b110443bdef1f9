#pragma once

#include <string_view>
#include <vector>

#include "mesh/polygon_tree.h"
#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::obj {

/// The format has no signature, so this goes by the first statement.
[[nodiscard]] bool recognises(std::string_view bytes);

/// Each object gives one mesh of its faces that have normals or are smoothed, and one of the others. Throws
/// `Error`.
[[nodiscard]] Scene read(std::string_view bytes, Report& report);

/// The same with no local origin, which also lists the faces in the order of the file.
[[nodiscard]] Scene read_with_polygons(std::string_view bytes, Report& report,
                                       std::vector<PolygonCorners>& polygons);

}  // namespace raykiln::io::obj
