#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "quake/files/pak.h"
#include "report.h"

namespace raykiln::io::quake {

/// The files around a map, in any letter case: beside it, in its game directory, and in the base game next to
/// that. In a game directory a higher PAK beats a lower one, and both beat loose files.
class GameFiles {
public:
    /// The map's path may lead through a PAK, as in `id1/pak0.pak/maps/start.bsp`.
    GameFiles(const std::filesystem::path& map, Report& report);

    /// `name` is relative to a game directory or to the map's folder.
    [[nodiscard]] std::optional<std::string> read(const std::string& name) const;
    /// The file that has the map's name with another extension.
    [[nodiscard]] std::optional<std::string> read_companion(const std::string& extension) const;
    /// The loose files with an extension, given in lower case.
    [[nodiscard]] std::vector<std::filesystem::path> list(const std::string& extension) const;

private:
    void add_pak(const std::filesystem::path& path, Report& report);
    void add_game(const std::filesystem::path& folder, Report& report);

    std::filesystem::path game_;
    std::filesystem::path name_in_game_;
    /// The PAK that holds the map, or empty.
    std::filesystem::path archive_;
    std::vector<std::variant<std::filesystem::path, PakFile>> places_;
};

/// A map that is not a file of its own, but in a PAK: one that its path leads through, or one of its game
/// directory.
[[nodiscard]] std::optional<std::string> read_packed_map(const std::filesystem::path& map, Report& report);

}  // namespace raykiln::io::quake
