#pragma once

// glTF's cameras and lights, in the world.

#include "formats/gltf/document.h"
#include "formats/gltf/light_units.h"
#include "raykiln/scene/camera.h"
#include "raykiln/scene/light.h"

namespace raykiln::io::gltf {

/// The camera of a node, which focuses as deep as the middle of `subject`.
[[nodiscard]] Camera read_camera(const Document& document, int node, const M44d& world_from_node,
                                 const Box3d& subject, Report& report);

[[nodiscard]] Light read_light(const Document& document, int light, const M44d& world_from_node,
                               const LightUnits& units);

}  // namespace raykiln::io::gltf
