#pragma once

#include <string_view>

#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::ply {

[[nodiscard]] bool recognises(std::string_view bytes);

/// One mesh, with its faces in the order of the file. Throws `FormatError` or `Error`.
[[nodiscard]] Scene read(std::string_view bytes, Report& report);

}  // namespace raykiln::io::ply
