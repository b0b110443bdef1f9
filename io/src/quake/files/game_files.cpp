#include "quake/files/game_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "image/texture_files.h"
#include "quake/files/bytes.h"
#include "text.h"

namespace raykiln::io::quake {
namespace {

namespace fs = std::filesystem;

fs::path full_path(const fs::path& path) {
    std::error_code error;
    return fs::absolute(path, error).lexically_normal();
}

/// The nearest of the folders above `path` that passes `test`, or an empty path.
template <class Test>
fs::path find_above(fs::path path, const Test& test) {
    while (path.has_relative_path()) {
        path = path.parent_path();
        if (test(path)) {
            return path;
        }
    }
    return {};
}

fs::path archive_above(const fs::path& map) {
    return find_above(map, [](const fs::path& path) {
        std::error_code error;
        return fs::is_regular_file(path, error);
    });
}

/// The folder that holds `maps`, or else the map's own.
fs::path game_directory(const fs::path& map) {
    const fs::path maps =
        find_above(map, [](const fs::path& path) { return lower_case(path.filename().string()) == "maps"; });
    return (maps.empty() ? map : maps).parent_path();
}

/// Shorter names first, so that pak10 follows pak9.
template <class Test>
std::vector<fs::path> entries_named(const fs::path& folder, const Test& test) {
    std::vector<fs::path> entries;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
        if (test(lower_case(entry->path().filename().string()))) {
            entries.push_back(entry->path());
        }
    }
    const auto key = [](const fs::path& path) {
        return std::tuple(path.native().size(), lower_case(path.string()), path.string());
    };
    std::sort(entries.begin(), entries.end(), [&](const auto& a, const auto& b) { return key(a) < key(b); });
    return entries;
}

/// The highest first.
std::vector<fs::path> paks_of(const fs::path& game) {
    std::vector<fs::path> paks = entries_named(
        game, [](const std::string& name) { return name.starts_with("pak") && name.ends_with(".pak"); });
    std::reverse(paks.begin(), paks.end());
    return paks;
}

std::string describe_fault(const fs::path& pak, const FormatError& error) {
    return fmt::format("{}: byte {}: {}", quote(pak.string()), error.offset(), error.what());
}

std::optional<std::string> read_archived(const fs::path& pak, const fs::path& name, const Report& report) {
    try {
        return PakFile(pak).read(name.string());
    } catch (const FormatError& error) {
        report.fail("cannot read " + describe_fault(pak, error));
    }
}

std::optional<std::string> read_from(const std::variant<fs::path, PakFile>& place, const std::string& name) {
    if (const auto* pak = std::get_if<PakFile>(&place)) {
        return pak->read(name);
    }
    Warnings unused;
    const std::optional<fs::path> file =
        NamedFiles(Report(std::get<fs::path>(place) / "", unused)).find(name);
    return file ? std::optional(read_range(*file)) : std::nullopt;
}

}  // namespace

GameFiles::GameFiles(const fs::path& map, Report& report) {
    const fs::path path = full_path(map);
    archive_ = archive_above(path);
    const bool is_packed = !archive_.empty();
    game_ = is_packed ? archive_.parent_path() : game_directory(path);
    name_in_game_ = path.lexically_relative(is_packed ? archive_ : game_);
    if (is_packed) {
        add_pak(archive_, report);
    } else if (path.parent_path() != game_) {
        places_.emplace_back(path.parent_path());
    }
    add_game(game_, report);
    const auto is_base = [](const std::string& name) { return name == "id1" || name == "valve"; };
    for (const fs::path& base : entries_named(game_.parent_path(), is_base)) {
        if (base != game_) {
            add_game(base, report);
        }
    }
}

void GameFiles::add_pak(const fs::path& path, Report& report) {
    try {
        places_.emplace_back(PakFile(path));
    } catch (const FormatError& error) {
        report.warn("ignored " + describe_fault(path, error));
    }
}

void GameFiles::add_game(const fs::path& folder, Report& report) {
    for (const fs::path& pak : paks_of(folder)) {
        if (pak != archive_) {
            add_pak(pak, report);
        }
    }
    places_.emplace_back(folder);
}

std::optional<std::string> GameFiles::read(const std::string& name) const {
    for (const auto& place : places_) {
        if (std::optional<std::string> bytes = read_from(place, name)) {
            return bytes;
        }
    }
    return std::nullopt;
}

std::optional<std::string> GameFiles::read_companion(const std::string& extension) const {
    const std::string name = fs::path(name_in_game_).replace_extension(extension).string();
    // A loose map's own companion beats that of a packed map of the same name.
    std::optional<std::string> bytes = archive_.empty() ? read_from(game_, name) : std::nullopt;
    return bytes ? bytes : read(name);
}

std::vector<fs::path> GameFiles::list(const std::string& extension) const {
    std::vector<fs::path> files;
    for (const auto& place : places_) {
        if (const auto* folder = std::get_if<fs::path>(&place)) {
            const auto found =
                entries_named(*folder, [&](const std::string& name) { return name.ends_with(extension); });
            files.insert(files.end(), found.begin(), found.end());
        }
    }
    return files;
}

std::optional<std::string> read_packed_map(const fs::path& map, Report& report) {
    std::error_code error;
    if (lower_case(map.extension().string()) != ".bsp" || fs::exists(map, error)) {
        return std::nullopt;
    }
    const fs::path path = full_path(map);
    const fs::path archive = archive_above(path);
    if (archive.empty()) {
        const fs::path game = game_directory(path);
        for (const fs::path& pak : paks_of(game)) {
            if (auto bytes = read_archived(pak, path.lexically_relative(game), report)) {
                return bytes;
            }
        }
        return std::nullopt;
    }
    auto bytes = read_archived(archive, path.lexically_relative(archive), report);
    if (!bytes) {
        report.fail("cannot read: the archive has no such file");
    }
    return bytes;
}

}  // namespace raykiln::io::quake
