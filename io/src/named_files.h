#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report.h"

namespace raykiln::io {

/// Finds the files that a scene names as Windows would: from the scene's folder, with either kind of slash,
/// and in any letter case. It lists each folder at most once.
class NamedFiles {
public:
    /// For the names in the file that `report` is about.
    explicit NamedFiles(const Report& report);

    /// For a file that the scene names but that is not loaded, so that no output replaces it. The functions
    /// below do this for all that they find.
    void note(const std::string& name);

    /// The names of the entries of the folder in which `name` would lie, in order.
    [[nodiscard]] std::vector<std::string> names_beside(const std::string& name);

    /// Only a regular file, since reading a pipe or a device may never end.
    [[nodiscard]] std::optional<std::filesystem::path> find(const std::string& name);

    /// Why `find` gives none: "missing" or "not a regular file".
    [[nodiscard]] std::string why_absent(const std::string& name);

    /// The name by which to find what a file in `folder`, relative to the scene's, calls `name`. A path from
    /// the author's machine is looked for by its last parts. Without a match, `name` itself.
    [[nodiscard]] std::string locate(const std::filesystem::path& folder, const std::string& name);

private:
    /// By their names in lower case.
    using Entries = std::map<std::u32string, std::filesystem::path>;

    /// These give a canonical path, or an empty one if there is nothing.
    [[nodiscard]] std::filesystem::path resolve(const std::string& name);
    [[nodiscard]] std::filesystem::path entry_in_any_case(const std::filesystem::path& folder,
                                                          const std::filesystem::path& name);

    Report report_;
    std::filesystem::path folder_;
    std::map<std::filesystem::path, Entries> entries_of_folder_;
};

}  // namespace raykiln::io
