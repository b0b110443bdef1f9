#pragma once

#include <vector>

#include "formats/fbx/nodes.h"
#include "formats/fbx/polygons.h"

namespace raykiln::io::fbx {

/// Moves the control points by the geometry's blend shapes, at their weights, and then by its skin, to where
/// its bones are. The points stay in the geometry's space at `node`. The corners' normals, if any, follow.
void deform(const Object& geometry, const Node& node, const Nodes& nodes, Polygons& polygons,
            std::vector<V3f>& normals, Document& document);

}  // namespace raykiln::io::fbx
