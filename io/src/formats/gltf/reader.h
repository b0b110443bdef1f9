#pragma once

#include <string_view>

#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::gltf {

/// GLB, or any JSON object.
[[nodiscard]] bool recognises(std::string_view bytes);

/// The default scene of a glTF file, in its default pose. Each primitive becomes a mesh, and each of the
/// file's meshes a group that the root places.
[[nodiscard]] Scene read(std::string_view bytes, Report& report);

}  // namespace raykiln::io::gltf
