#pragma once

#include "formats/fbx/nodes.h"
#include "raykiln/scene/scene.h"

namespace raykiln::io::fbx {

/// Adds the nodes' cameras and lights to a scene that has its geometry.
void add_cameras_and_lights(const Nodes& nodes, Scene& scene, Document& document);

}  // namespace raykiln::io::fbx
