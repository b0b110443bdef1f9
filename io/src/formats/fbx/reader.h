#pragma once

#include <string_view>

#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::fbx {

[[nodiscard]] bool recognises(std::string_view bytes);

/// Binary or ASCII, of version 6 or 7. Throws `Error` or `FormatError`.
[[nodiscard]] Scene read(std::string_view bytes, Report& report);

}  // namespace raykiln::io::fbx
