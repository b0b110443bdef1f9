#pragma once

#include <string_view>
#include <vector>

#include "raykiln/scene/bsp.h"
#include "report.h"

namespace raykiln::io::quake {

/// After a syntax error, which is a warning, the entities before it.
[[nodiscard]] std::vector<BspEntity> parse_entities(std::string_view text, Report& report);

}  // namespace raykiln::io::quake
