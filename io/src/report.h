#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

#include "raykiln/scene/diagnostics.h"

namespace raykiln {
struct ReadOptions;
}

namespace raykiln::io {

class SceneFiles;

/// Errors and warnings about one file, each led by the file's name.
class Report {
public:
    /// For a file that the user names. It starts a `SceneFiles` of its own, so use `about` for any other.
    Report(const std::filesystem::path& path, Warnings& warnings);
    Report(const std::filesystem::path& path, Warnings& warnings, const ReadOptions& options);

    /// It may lead through an archive, so only `NamedFiles` and `read_whole_file` can follow it.
    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    /// For a file that this one names.
    [[nodiscard]] Report about(const std::filesystem::path& path) const;
    /// For the contents of a gzipped file: `path` loses its `.gz`, which messages keep.
    [[nodiscard]] Report unpacked() const;

    /// What all the reports about one scene share.
    [[nodiscard]] SceneFiles& files() const { return *files_; }
    /// The name of one of the `ReadOptions`, as the user would write it.
    [[nodiscard]] std::string option(std::string_view name) const;

    [[noreturn]] void fail(std::string_view cause) const;
    [[noreturn]] void fail_at(std::size_t offset, std::string_view cause) const;
    [[noreturn]] void fail_on_line(std::size_t line, std::string_view cause) const;

    /// Put the subject of a cause in `quote`, so that `Warnings` can sum up those of one kind.
    void warn(std::string_view cause, std::size_t count = 1);
    /// A cause that recurs is counted under the offset where it first occurred.
    void warn_at(std::size_t offset, const std::string& cause);
    void warn_on_line(std::size_t line, const std::string& cause);

private:
    Report(const std::filesystem::path& path, Warnings& warnings, std::shared_ptr<SceneFiles> files);

    void warn_at_place(std::string_view unit, std::size_t number, const std::string& cause);

    std::filesystem::path path_;
    /// As messages show it.
    std::string name_;
    Warnings& warnings_;
    std::shared_ptr<SceneFiles> files_;
    std::unordered_map<std::string, std::string> first_place_of_cause_;
};

/// What `Report::fail` does, for the code below it.
[[noreturn]] void fail_on_file(const std::filesystem::path& path, std::string_view cause);

/// Text from a file, in quotes and fit for a one-line message: cut short, with control characters escaped.
[[nodiscard]] std::string quote(std::string_view text);

}  // namespace raykiln::io
