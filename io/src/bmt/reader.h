#pragma once

#include <string_view>

#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::bmt {

[[nodiscard]] bool recognises(std::string_view bytes);

/// Throws `FormatError`. The geometry of a group becomes one mesh for each vertex format that it uses.
[[nodiscard]] Scene read(std::string_view bytes, Report& report);

}  // namespace raykiln::io::bmt
