#pragma once

#include <string_view>

#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::mindrender {

[[nodiscard]] bool recognises(std::string_view bytes);

/// The model of the same stem, with the file's tree over its polygons. Throws `Error`.
[[nodiscard]] Scene read(std::string_view bytes, Report& report);

}  // namespace raykiln::io::mindrender
