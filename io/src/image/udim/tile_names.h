#pragma once

// The names of a texture that is split into one image for each unit square of its coordinates.

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "files/named_files.h"

namespace raykiln::io {

/// The whole parts of u and v.
using Tile = std::array<int, 2>;

/// On each axis. UDIM numbers have only ten columns.
inline constexpr int max_tiles_per_side = 100;

/// Whether the file's name holds a token such as `<UDIM>` or `<UVTILE>`.
[[nodiscard]] bool is_tile_pattern(const std::string& name);

/// None for a tile that the pattern has no number for.
[[nodiscard]] std::optional<std::string> tile_name(const std::string& pattern, const Tile& tile);

struct NumberedTile {
    std::string pattern;
    Tile tile;
};

/// What a name such as `skin.1001.png` would mean, if it is that of a tile.
[[nodiscard]] std::optional<NumberedTile> as_numbered_tile(const std::string& name);

/// Keeps outputs from the tiles that the scene's archive lacks, and that lie beside it. `folder` is as for
/// `NamedFiles::locate`. The functions below do this too.
void note_tiles_beside_archive(NamedFiles& files, const std::filesystem::path& folder,
                               const std::string& pattern);

/// The tiles that can be read, with their names.
[[nodiscard]] std::map<Tile, std::string> find_tiles(NamedFiles& files, const std::string& pattern);

/// `NamedFiles::locate` for a name that may be a pattern. Then it gives the pattern in the folder of its
/// tiles, and notes them all.
[[nodiscard]] std::string locate_texture(NamedFiles& files, const std::filesystem::path& folder,
                                         const std::string& name);

/// Whether the file can be read or, of a pattern, some tile.
[[nodiscard]] bool has_texture(NamedFiles& files, const std::string& name);

}  // namespace raykiln::io
