#pragma once

#include <string_view>

#include "raykiln/io/scene_file.h"
#include "report.h"

namespace raykiln::io::quake {

/// A map of Quake, Half-Life or a game that descends from them, or a PAK archive.
[[nodiscard]] bool recognises(std::string_view bytes);

[[nodiscard]] Scene read(std::string_view bytes, Report& report, const ReadOptions& options);

}  // namespace raykiln::io::quake
