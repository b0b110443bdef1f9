#pragma once

#include <nlohmann/json_fwd.hpp>

#include "commands.h"
#include "raykiln/scene/scene.h"

namespace raykiln::cli {

/// The keys `bsp` and `at` of `render info`, where they apply. Throws `Error` for `--at` without a tree.
[[nodiscard]] nlohmann::ordered_json bsp_info(const Scene& scene, const InfoCommand& command);

}  // namespace raykiln::cli
