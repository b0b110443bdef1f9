#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "files/named_files.h"
#include "formats/quake/files/pak.h"
#include "report.h"

namespace raykiln::io::quake {

/// The files around a map, in any letter case: beside it, in its game directory, and in the base game next to
/// that. In a game directory a higher PAK beats a lower one, and both beat loose files. A file that is there
/// but cannot or may not be read is a warning.
class GameFiles {
public:
    /// For the map that the report is about. Its path may lead through a PAK, as in
    /// `id1/pak0.pak/maps/start.bsp`. The report must outlive this.
    explicit GameFiles(Report& report);

    /// `name` is relative to a game directory or to the map's folder.
    [[nodiscard]] std::optional<std::string> read(const std::string& name) const;
    /// Keeps every loose file of that name from being replaced by an output, as `read` does too.
    void note(const std::string& name) const;

    /// The map's name with another extension.
    [[nodiscard]] std::string companion_name(const std::string& extension) const;
    [[nodiscard]] std::optional<std::string> read_companion(const std::string& extension) const;

    /// The names of the loose files with an extension, given in lower case and without its dot.
    [[nodiscard]] std::vector<std::string> names_with_extension(const std::string& extension) const;

private:
    void add_pak(const std::filesystem::path& path);
    void add_game(const std::filesystem::path& folder);

    Report& report_;
    std::filesystem::path game_;
    std::filesystem::path name_in_game_;
    /// The PAK that holds the map, or empty.
    std::filesystem::path own_pak_;
    mutable std::vector<std::variant<NamedFiles, PakFile>> places_;
};

/// The map that the report is about, if that is not a file of its own but lies in a PAK: one that its path
/// leads through, or one of its game directory.
[[nodiscard]] std::optional<std::string> read_packed_map(const Report& report);

}  // namespace raykiln::io::quake
