#pragma once

#include <string_view>

#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::x3d {

[[nodiscard]] bool recognises(std::string_view bytes);

/// X3D or VRML 97, with a group for each shape and each grouping node. The scene's format is "x3d" or "wrl".
/// Throws `Error`.
[[nodiscard]] Scene read(std::string_view bytes, Report& report);

}  // namespace raykiln::io::x3d
