#pragma once

#include "formats/viewbsp/document.h"
#include "mesh/polygon_tree.h"

namespace raykiln::io::viewbsp {

/// The document's tree over its placed polygons; null if it has none. Fails, naming the line, for a bad link,
/// a cycle, or a polygon in two nodes.
[[nodiscard]] std::shared_ptr<const BspWorld> read_tree(const Document& document,
                                                        std::span<const PolygonCorners> polygons,
                                                        Report& report);

}  // namespace raykiln::io::viewbsp
