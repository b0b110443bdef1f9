#pragma once

#include <string_view>

#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::dxf {

[[nodiscard]] bool recognises(std::string_view bytes);

/// The surfaces of an AutoCAD drawing: a group for each block, with a mesh for each of its layers. Throws
/// `Error` or `FormatError`.
[[nodiscard]] Scene read(std::string_view bytes, Report& report);

}  // namespace raykiln::io::dxf
