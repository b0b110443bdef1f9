#pragma once

#include <string_view>

#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::off {

/// By the keyword, which a file may lack.
[[nodiscard]] bool recognises(std::string_view bytes);

/// Geomview's Object File Format, as one mesh. Throws `Error` or `FormatError`.
[[nodiscard]] Scene read(std::string_view bytes, Report& report);

}  // namespace raykiln::io::off
