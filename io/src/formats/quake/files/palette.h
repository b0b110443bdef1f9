#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "formats/quake/files/game_files.h"

namespace raykiln::io::quake {

inline constexpr std::size_t palette_bytes = 768;

/// The palette in `chosen`, which must hold one; without that, the one around the map. Empty, with a warning,
/// if there is none.
[[nodiscard]] std::vector<std::uint8_t> find_palette(const std::filesystem::path& chosen,
                                                     const GameFiles& files, Report& report);

/// Greys that stand in for Quake's colours.
[[nodiscard]] std::vector<std::uint8_t> grey_palette();

}  // namespace raykiln::io::quake
