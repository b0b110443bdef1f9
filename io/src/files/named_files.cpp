#include "files/named_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <set>

#include "files/file_names.h"
#include "files/git_lfs.h"
#include "files/scene_files.h"

namespace raykiln::io {
namespace {

bool can_name_a_file(const std::string& name) {
    return !name.empty() && name.size() <= PATH_MAX && name.find('\0') == std::string::npos;
}

/// An absolute path of any system, or a URL.
bool is_rooted(std::string_view name) {
    const std::size_t slash = name.find_first_of("/\\");
    return slash == 0 || name.find(':') < slash || name.starts_with("~/");
}

/// Where a file may have gone when its scene was copied, the likeliest first.
std::vector<std::string> likely_places(const std::string& name) {
    constexpr std::size_t most_parts = 4;
    const std::string path = "/" + with_forward_slashes(name);
    std::vector<std::string> places;
    for (std::size_t end = path.size(); end > 0 && places.size() < most_parts;) {
        end = path.find_last_of("/:", end - 1);
        const std::string tail = path.substr(end + 1);
        if (tail.empty() || is_rooted(tail) || tail.starts_with("../")) {
            break;
        }
        places.insert(places.begin(), tail);
    }
    if (places.empty()) {
        return {};
    }
    const std::string file_name = places.back();
    for (const std::string_view parent : {"", "../"}) {
        for (const std::string_view folder : usual_folders) {
            places.push_back(fmt::format("{}{}/{}", parent, folder, file_name));
        }
    }
    return places;
}

}  // namespace

NamedFiles::NamedFiles(const Report& report) : report_(report.about(report.path())) {
    const FileTree& tree = report.files().tree();
    const std::filesystem::path file = tree.real_path(report.path());
    for (const std::filesystem::path& folder :
         {tree.real_path(folder_of(report.path())), tree.is_file(file) ? file.parent_path() : ""}) {
        if (!folder.empty() && (folders_.empty() || folder != folders_.front())) {
            folders_.push_back(folder);
        }
    }
    if (folders_.empty()) {
        folders_.push_back(folder_of(report.path()));  // It does not exist, but absolute names may.
    }
}

std::optional<std::filesystem::path> NamedFiles::find(const std::string& name) {
    const std::optional<Match> match = search(name, FileUse::appearance);
    return match && is_readable(match) ? std::optional(match->path) : std::nullopt;
}

std::optional<std::filesystem::path> NamedFiles::find_data(const std::string& name) {
    const std::optional<Match> match = search(name, FileUse::data);
    return match && is_readable(match) ? std::optional(match->path) : std::nullopt;
}

bool NamedFiles::exists(const std::string& name) { return search(name, FileUse::appearance).has_value(); }

std::string NamedFiles::why_absent(const std::string& name) {
    const std::optional<Match> match = search(name, FileUse::appearance);
    if (!match) {
        return report_.files().archive() != nullptr ? "missing from the archive" : "missing";
    }
    if (match->access == Access::not_regular) {
        return "not a regular file";
    }
    if (match->access == Access::lfs_pointer) {
        return std::string(lfs_pointer_description);
    }
    return fmt::format("missing from the folders that the scene may read ({} {} would add its own)",
                       report_.option("allow"), quote(match->path.parent_path().native()));
}

std::string NamedFiles::locate(const std::filesystem::path& folder, const std::string& name) {
    if (!can_name_a_file(name)) {
        return name;
    }
    std::optional<Match> match;
    if (!folder.empty()) {
        match = search_as_written(folder / with_forward_slashes(name), FileUse::appearance);
    }
    if (!is_readable(match)) {
        match = better(match, search_as_written(name, FileUse::appearance));
    }
    if (!is_readable(match)) {
        match = better(match, search_by_last_parts(folder, name, FileUse::appearance));
    }
    if (!match) {
        note_beside_archive(folder, name);
    }
    return match ? match->name : name;
}

void NamedFiles::note(const std::string& name) { static_cast<void>(locate({}, name)); }

std::vector<std::string> NamedFiles::names_beside(const std::string& name) {
    if (!can_name_a_file(name)) {
        return {};
    }
    std::vector<std::string> places = is_rooted(name) ? likely_places(name) : std::vector<std::string>();
    places.push_back(with_forward_slashes(name));
    FileTree& tree = report_.files().tree();
    std::set<std::string> names;
    for (const std::filesystem::path& start : folders_) {
        for (const std::string& place : places) {
            for (const std::filesystem::path& folder : tree.folders_holding(start, place)) {
                for (const std::string& entry : tree.names_in(folder)) {
                    names.emplace(without_gzip_extension(entry));
                }
            }
        }
    }
    return {names.begin(), names.end()};
}

std::vector<std::string> NamedFiles::names_beside_archive(const std::filesystem::path& folder,
                                                          const std::string& name) {
    std::set<std::string> names;
    for (const std::string& place : places_beside_archive(folder, name)) {
        const std::vector<std::string> entries = report_.files().names_beside_archive(place);
        names.insert(entries.begin(), entries.end());
    }
    return {names.begin(), names.end()};
}

std::optional<NamedFiles::Match> NamedFiles::search(const std::string& name, FileUse use) {
    if (!can_name_a_file(name)) {
        return std::nullopt;
    }
    std::optional<Match> match = search_as_written(name, use);
    if (!is_readable(match) && is_rooted(name)) {
        match = better(match, search_by_last_parts({}, name, use));
    }
    if (!match) {
        note_beside_archive({}, name);
    }
    return match;
}

std::optional<NamedFiles::Match> NamedFiles::search_as_written(const std::string& name, FileUse use) {
    SceneFiles& files = report_.files();
    // A name that is right to the letter means that file alone, and spares listing a folder that may be huge.
    // Some programs unpack a Windows archive to names with backslashes in them.
    std::vector<std::string> spellings{with_forward_slashes(name)};
    if (spellings.front() != name) {
        spellings.push_back(name);
    }
    for (const std::string& spelling : spellings) {
        const std::filesystem::path path = files.tree().real_path(folders_.front() / spelling);
        if (!path.empty() && files.request(path, use) == Access::readable) {
            return Match{spelling, path, Access::readable};
        }
    }
    return search_all(spellings, use);
}

std::optional<NamedFiles::Match> NamedFiles::search_by_last_parts(const std::filesystem::path& folder,
                                                                  const std::string& name, FileUse use) {
    std::vector<std::string> names;
    for (const std::string& place : likely_places(name)) {
        if (!folder.empty()) {
            names.push_back(folder / place);
        }
        names.push_back(place);
    }
    // Sites that offer models rearrange them, and an archive holds nothing else that the name could mean.
    if (const ZipTree* archive = report_.files().archive(); archive != nullptr && !names.empty()) {
        const std::filesystem::path namesake =
            archive->only_file_called(names.back().substr(names.back().rfind('/') + 1));
        if (!namesake.empty()) {
            names.push_back(namesake.lexically_relative(folders_.front()));
        }
    }
    return search_all(names, use);
}

/// Goes on after a match, since no output may replace any of the files that a name could mean.
std::optional<NamedFiles::Match> NamedFiles::search_all(std::span<const std::string> names, FileUse use) {
    SceneFiles& files = report_.files();
    std::optional<Match> best;
    for (const std::string& name : names) {
        for (const std::filesystem::path& folder : folders_) {
            for (const std::filesystem::path& path : files.tree().matches(folder, name)) {
                best = better(best, Match{name, path, files.request(path, use)});
            }
        }
    }
    return best;
}

std::vector<std::string> NamedFiles::places_beside_archive(const std::filesystem::path& folder,
                                                           const std::string& name) const {
    const ZipTree* const archive = report_.files().archive();
    // Bytes without a path lie in no folder.
    if (archive == nullptr || archive->root().empty() || !can_name_a_file(name)) {
        return {};
    }
    const std::filesystem::path start = folders_.front().lexically_relative(archive->root()) / folder;
    std::vector<std::string> tails = likely_places(name);
    tails.push_back(with_forward_slashes(name));
    std::vector<std::string> places;
    for (const std::string& tail : tails) {
        places.push_back(tail);
        places.push_back((start / tail).lexically_normal());
    }
    return places;
}

/// What an archive lacks may lie beside it, as the only copy. A name that the archive holds guards nothing,
/// so that `chair.zip` with a texture `chair.png` can be rendered to that name again and again.
void NamedFiles::note_beside_archive(const std::filesystem::path& folder, const std::string& name) {
    SceneFiles& files = report_.files();
    const ZipTree* const archive = files.archive();
    if (archive == nullptr || !archive->only_file_called(with_forward_slashes(name)).empty()) {
        return;
    }
    for (const std::string& place : places_beside_archive(folder, name)) {
        files.record_beside_archive(place);
    }
}

bool NamedFiles::is_readable(const std::optional<Match>& match) {
    return match && match->access == Access::readable;
}

std::optional<NamedFiles::Match> NamedFiles::better(std::optional<Match> first, std::optional<Match> second) {
    return !first || (!is_readable(first) && is_readable(second)) ? std::move(second) : std::move(first);
}

}  // namespace raykiln::io
