#pragma once

#include <string_view>
#include <vector>

#include "raykiln/scene/vectors.h"
#include "report.h"

namespace raykiln::io::stl {

[[nodiscard]] bool is_ascii(std::string_view bytes);

/// Three for each facet of each solid. Fails, naming the line, for any damage.
[[nodiscard]] std::vector<V3f> read_ascii_corners(std::string_view bytes, const Report& report);

}  // namespace raykiln::io::stl
