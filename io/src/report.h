#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "raykiln/scene/diagnostics.h"

namespace raykiln::io {

/// Errors and warnings about one file, each led by the file's name.
class Report {
public:
    Report(std::filesystem::path path, Warnings& warnings);

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    /// For a file that this one names.
    [[nodiscard]] Report about(std::filesystem::path path) const {
        Report other(std::move(path), warnings_);
        other.named_files_ = named_files_;
        return other;
    }
    /// Of the whole scene.
    [[nodiscard]] std::set<std::filesystem::path>& named_files() const { return *named_files_; }

    [[noreturn]] void fail(std::string_view cause) const;
    [[noreturn]] void fail_at(std::size_t offset, std::string_view cause) const;
    [[noreturn]] void fail_on_line(std::size_t line, std::string_view cause) const;

    void warn(std::string_view cause, std::size_t count = 1);
    /// A cause that recurs is counted under the offset where it first occurred.
    void warn_at(std::size_t offset, const std::string& cause);
    void warn_on_line(std::size_t line, const std::string& cause);

private:
    void warn_at_place(std::string_view unit, std::size_t number, const std::string& cause);

    std::filesystem::path path_;
    Warnings& warnings_;
    std::shared_ptr<std::set<std::filesystem::path>> named_files_ =
        std::make_shared<std::set<std::filesystem::path>>();
    std::unordered_map<std::string, std::string> message_of_cause_;
};

/// Text from a file, in quotes and fit for a one-line message: cut short, with control characters escaped.
[[nodiscard]] std::string quote(std::string_view text);

}  // namespace raykiln::io
