#pragma once

#include <string_view>

#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::threemf {

/// By the names in the archive's directory.
[[nodiscard]] bool recognises(std::string_view bytes);

/// One group for each object, placed by its components and the items of the build. Throws `Error`.
[[nodiscard]] Scene read(std::string_view bytes, Report& report);

}  // namespace raykiln::io::threemf
