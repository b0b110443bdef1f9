#pragma once

#include "formats/fbx/nodes.h"
#include "raykiln/scene/scene.h"

namespace raykiln::io::fbx {

/// Places the mesh of each visible node in the root, and adds the materials that they use. Nodes with the
/// same geometry and materials share one mesh. Fails if there is nothing to see.
void add_meshes_and_materials(const Nodes& nodes, Scene& scene, Document& document);

}  // namespace raykiln::io::fbx
