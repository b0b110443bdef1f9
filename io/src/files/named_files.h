#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "files/access.h"
#include "report.h"

namespace raykiln::io {

/// Finds the files that a scene names, as the author's machine would have: from the scene's folder, with
/// either kind of slash, in any letter case, Unicode form or code page, and gzipped or not. An absolute path
/// or a URL that leads to no readable file is looked for by its last parts, beside the scene and in the usual
/// folders.
///
/// It gives only what the scene may read, and records all that it meets for `Scene::files`.
class NamedFiles {
public:
    /// For the names in the file that `report` is about.
    explicit NamedFiles(const Report& report);

    /// A path for `read_whole_file`, the same for all the names of one file. None for what the scene may not
    /// read, for a Git LFS pointer, and for a pipe or a device, since reading those may never end.
    [[nodiscard]] std::optional<std::filesystem::path> find(const std::string& name);

    /// The same for a file that is read as neither an image nor a material library, such as a buffer. Its
    /// bytes may reach the output as they are, so the usual folders beside the scene's are closed to it.
    [[nodiscard]] std::optional<std::filesystem::path> find_data(const std::string& name);

    /// Why those give none, in words that follow "the file is", such as "missing".
    [[nodiscard]] std::string why_absent(const std::string& name);

    /// Whether there is anything of that name, readable or not.
    [[nodiscard]] bool exists(const std::string& name);

    /// The name by which to find what a file in `folder`, relative to the scene's, calls `name`. Here a
    /// relative path too is looked for by its last parts. Without a match, `name` itself.
    [[nodiscard]] std::string locate(const std::filesystem::path& folder, const std::string& name);

    /// For a file that the scene names but that is not loaded, so that no output replaces it.
    void note(const std::string& name);

    /// The names of the entries of the folders in which `find` would look for `name`, in order.
    [[nodiscard]] std::vector<std::string> names_beside(const std::string& name);

    /// The same for the folders beside the scene's archive in which `locate` keeps a missing `name` from
    /// outputs. Nothing for a scene on the disk.
    [[nodiscard]] std::vector<std::string> names_beside_archive(const std::filesystem::path& folder,
                                                                const std::string& name);

private:
    struct Match {
        /// From the scene's folder.
        std::string name;
        std::filesystem::path path;
        Access access;
    };

    /// These give the first readable match or, failing that, the first of any kind.
    [[nodiscard]] std::optional<Match> search(const std::string& name, FileUse use);
    [[nodiscard]] std::optional<Match> search_as_written(const std::string& name, FileUse use);
    [[nodiscard]] std::optional<Match> search_by_last_parts(const std::filesystem::path& folder,
                                                            const std::string& name, FileUse use);
    [[nodiscard]] std::optional<Match> search_all(std::span<const std::string> names, FileUse use);

    /// From the archive's folder.
    [[nodiscard]] std::vector<std::string> places_beside_archive(const std::filesystem::path& folder,
                                                                 const std::string& name) const;
    void note_beside_archive(const std::filesystem::path& folder, const std::string& name);

    [[nodiscard]] static bool is_readable(const std::optional<Match>& match);
    [[nodiscard]] static std::optional<Match> better(std::optional<Match> first, std::optional<Match> second);

    Report report_;
    /// The scene's folder and, if the scene is a link, that of the file where it leads.
    std::vector<std::filesystem::path> folders_;
};

}  // namespace raykiln::io
