#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "raykiln/io/scene_file.h"

namespace raykiln::cli {

/// What `render info --json` prints. The keys of `bsp` join the scene's.
[[nodiscard]] std::string scene_json(const Scene& scene, const nlohmann::ordered_json& bsp,
                                     const Warnings& warnings);

}  // namespace raykiln::cli
