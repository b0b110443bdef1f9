#pragma once

#include <string_view>
#include <vector>

#include "mesh/polygon_tree.h"
#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::viewbsp {

[[nodiscard]] bool recognises_aod(std::string_view bytes);
[[nodiscard]] bool recognises_bsp(std::string_view bytes);

/// Reads either kind of file, and closes its T-junctions. Throws `Error`.
[[nodiscard]] Scene read(std::string_view bytes, Report& report);

/// The same, which also lists the placed polygons in the order of the file.
[[nodiscard]] Scene read_with_polygons(std::string_view bytes, Report& report,
                                       std::vector<PolygonCorners>& polygons);

}  // namespace raykiln::io::viewbsp
