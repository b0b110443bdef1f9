#include "formats/quake/files/game_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "byte_reader.h"
#include "files/file_names.h"
#include "files/input_file.h"
#include "files/scene_files.h"
#include "text/lower_case.h"

namespace raykiln::io::quake {
namespace {

namespace fs = std::filesystem;

/// With all the folders above the map. A path in a zip archive has them already.
fs::path full_map_path(const Report& report) {
    std::error_code error;
    return report.files().archive() != nullptr ? report.path()
                                               : fs::absolute(report.path(), error).lexically_normal();
}

/// The folder that holds `maps`, or else the map's own.
fs::path game_directory(const fs::path& map, const Report& report) {
    const ZipTree* const archive = report.files().archive();
    for (fs::path folder = map.parent_path();
         folder.has_relative_path() && (archive == nullptr || folder != archive->root());
         folder = folder.parent_path()) {
        if (lower_case(folder.filename()) == "maps") {
            return folder.parent_path();
        }
    }
    return map.parent_path();
}

NamedFiles files_in(const fs::path& folder, const Report& report) {
    return NamedFiles(report.about(folder / ""));
}

/// The names that pass a test in lower case. Shorter ones come first, so that pak10 follows pak9.
template <class Test>
std::vector<std::string> names_passing(NamedFiles& folder, const Test& test) {
    std::vector<std::string> names = folder.names_beside(".");
    std::erase_if(names, [&](const std::string& name) { return !test(lower_case(name)); });
    std::ranges::stable_sort(
        names, {}, [](const std::string& name) { return std::tuple(name.size(), lower_case(name)); });
    return names;
}

/// The highest first.
std::vector<std::string> pak_names(NamedFiles& game) {
    std::vector<std::string> names = names_passing(
        game, [](const std::string& name) { return name.starts_with("pak") && name.ends_with(".pak"); });
    std::ranges::reverse(names);
    return names;
}

std::string describe_pak_fault(const fs::path& pak, const FormatError& error) {
    return fmt::format("{}: byte {}: {}", quote(pak.string()), error.offset(), error.what());
}

std::optional<std::string> read_from_pak(const fs::path& pak, const fs::path& name, const Report& report) {
    try {
        return PakFile(report.about(pak)).read(name.string());
    } catch (const FormatError& error) {
        report.fail("cannot read " + describe_pak_fault(pak, error));
    }
}

std::optional<fs::path> find_game_file(NamedFiles& folder, const std::string& name, Report& report) {
    std::optional<fs::path> file = folder.find_data(name);
    if (!file && folder.exists(name)) {
        report.warn(fmt::format("ignored {}, which is {}", quote(name), folder.why_absent(name)));
    }
    return file;
}

std::optional<std::string> read_loose_file(NamedFiles& folder, const std::string& name, Report& report) {
    const std::optional<fs::path> file = find_game_file(folder, name, report);
    try {
        return file ? std::optional(read_whole_file(report.about(*file))) : std::nullopt;
    } catch (const Error& error) {
        report.warn(fmt::format("ignored {}", error.what()));
        return std::nullopt;
    }
}

}  // namespace

GameFiles::GameFiles(Report& report) : report_(report) {
    SceneFiles& files = report.files();
    const fs::path map = full_map_path(report);
    own_pak_ = files.tree().file_above(map);
    const bool is_packed = !own_pak_.empty();
    game_ = is_packed ? own_pak_.parent_path() : game_directory(map, report);
    name_in_game_ = map.lexically_relative(is_packed ? own_pak_ : game_);
    if (is_packed) {
        add_pak(own_pak_);
    } else if (map.parent_path() != game_) {
        places_.emplace_back(files_in(map.parent_path(), report));
    }
    files.policy().allow_game(files.tree().real_path(game_));
    add_game(game_);

    const fs::path parent = files.tree().real_path(game_.parent_path());
    NamedFiles games = files_in(game_.parent_path(), report);
    const auto is_base = [](const std::string& name) { return name == "id1" || name == "valve"; };
    for (const std::string& base : names_passing(games, is_base)) {
        if (base != game_.filename()) {
            // Not where `base` leads, since a link of that name could lead anywhere.
            files.policy().allow_game(parent / base);
            add_game(parent / base);
        }
    }
}

void GameFiles::add_pak(const fs::path& path) {
    try {
        places_.emplace_back(PakFile(report_.about(path)));
    } catch (const FormatError& error) {
        report_.warn("ignored " + describe_pak_fault(path, error));
    } catch (const Error& error) {
        report_.warn(fmt::format("ignored {}", error.what()));
    }
}

void GameFiles::add_game(const fs::path& folder) {
    NamedFiles loose_files = files_in(folder, report_);
    for (const std::string& name : pak_names(loose_files)) {
        if (folder / name == own_pak_) {
            continue;
        }
        if (const std::optional<fs::path> pak = find_game_file(loose_files, name, report_)) {
            add_pak(*pak);
        }
    }
    places_.emplace_back(std::move(loose_files));
}

std::optional<std::string> GameFiles::read(const std::string& name) const {
    note(name);
    for (auto& place : places_) {
        const auto* const pak = std::get_if<PakFile>(&place);
        if (std::optional<std::string> bytes =
                pak != nullptr ? pak->read(name)
                               : read_loose_file(std::get<NamedFiles>(place), name, report_)) {
            return bytes;
        }
    }
    return std::nullopt;
}

void GameFiles::note(const std::string& name) const {
    for (auto& place : places_) {
        if (auto* const folder = std::get_if<NamedFiles>(&place)) {
            static_cast<void>(folder->exists(name));
        }
    }
}

std::string GameFiles::companion_name(const std::string& extension) const {
    return fs::path(name_in_game_).replace_extension(extension);
}

std::optional<std::string> GameFiles::read_companion(const std::string& extension) const {
    const std::string name = companion_name(extension);
    // A loose map's own companion beats that of a packed map of the same name.
    NamedFiles loose_files = files_in(game_, report_);
    return own_pak_.empty() && loose_files.find_data(name) ? read_loose_file(loose_files, name, report_)
                                                           : read(name);
}

std::vector<std::string> GameFiles::names_with_extension(const std::string& extension) const {
    std::vector<std::string> names;
    for (auto& place : places_) {
        if (auto* const folder = std::get_if<NamedFiles>(&place)) {
            const std::vector<std::string> own = names_passing(
                *folder, [&](const std::string& name) { return extension_of(name) == extension; });
            names.insert(names.end(), own.begin(), own.end());
        }
    }
    return names;
}

std::optional<std::string> read_packed_map(const Report& report) {
    SceneFiles& files = report.files();
    if (extension_of(report.path().native()) != "bsp" || !files.tree().real_path(report.path()).empty()) {
        return std::nullopt;
    }
    const fs::path map = full_map_path(report);
    if (const fs::path pak = files.tree().file_above(map); !pak.empty()) {
        std::optional<std::string> bytes = read_from_pak(pak, map.lexically_relative(pak), report);
        if (!bytes) {
            report.fail("cannot read: the archive has no such file");
        }
        return bytes;
    }
    const fs::path game = game_directory(map, report);
    files.policy().allow_game(files.tree().real_path(game));
    NamedFiles loose_files = files_in(game, report);
    for (const std::string& name : pak_names(loose_files)) {
        const std::optional<fs::path> pak = loose_files.find_data(name);
        if (!pak) {
            report.fail(fmt::format("cannot read: {}, which may hold it, is {}", quote(name),
                                    loose_files.why_absent(name)));
        }
        if (std::optional<std::string> bytes = read_from_pak(*pak, map.lexically_relative(game), report)) {
            return bytes;
        }
    }
    return std::nullopt;
}

}  // namespace raykiln::io::quake
