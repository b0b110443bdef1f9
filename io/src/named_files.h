#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace raykiln::io {

/// Finds the files that a scene names as Windows would: from the scene's folder, with either kind of slash,
/// and in any letter case. It lists each folder at most once.
class NamedFiles {
public:
    explicit NamedFiles(const std::filesystem::path& scene_path);

    /// Only a regular file, since reading a pipe or a device may never end.
    [[nodiscard]] std::optional<std::filesystem::path> find(const std::string& name);

    /// Why `find` gives none: "missing" or "not a regular file".
    [[nodiscard]] std::string_view why_absent(const std::string& name);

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

    std::filesystem::path folder_;
    std::map<std::filesystem::path, Entries> entries_of_folder_;
};

/// For a single file.
[[nodiscard]] inline std::optional<std::filesystem::path> find_named_file(
    const std::filesystem::path& scene_path, const std::string& name) {
    return NamedFiles(scene_path).find(name);
}

}  // namespace raykiln::io
