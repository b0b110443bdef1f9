#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace raykiln::io {

/// Folders and files, on the disk or in an archive. Each folder is listed at most once.
class FileTree {
public:
    FileTree() = default;
    FileTree(const FileTree&) = delete;
    FileTree& operator=(const FileTree&) = delete;
    virtual ~FileTree() = default;

    /// Where a path leads, without links, `.` or `..`. Empty if there is nothing.
    [[nodiscard]] virtual std::filesystem::path real_path(const std::filesystem::path& path) const = 0;
    /// Whether it is a regular file.
    [[nodiscard]] virtual bool is_file(const std::filesystem::path& path) const = 0;

    /// These two throw `Error`, and may be called from several threads. `read` gives as much of the range as
    /// the file has.
    [[nodiscard]] virtual std::uint64_t size(const std::filesystem::path& file) const = 0;
    [[nodiscard]] virtual std::string read(const std::filesystem::path& file, std::uint64_t offset,
                                           std::uint64_t size) const = 0;

    /// The file that a path such as `pak0.pak/maps/start.bsp` leads through, or an empty path.
    [[nodiscard]] std::filesystem::path file_above(std::filesystem::path path) const;

    /// In order.
    [[nodiscard]] const std::vector<std::string>& names_in(const std::filesystem::path& folder);

    /// The real paths of all that `name`, with forward slashes, can mean from `folder`: in any letter case,
    /// Unicode form or code page, and with or without `.gz`. The closest spelling comes first.
    [[nodiscard]] std::vector<std::filesystem::path> matches(const std::filesystem::path& folder,
                                                             std::string_view name);
    /// The same for the part of `name` up to its last slash.
    [[nodiscard]] const std::vector<std::filesystem::path>& folders_holding(
        const std::filesystem::path& folder, std::string_view name);

protected:
    /// Nothing for what cannot be listed.
    [[nodiscard]] virtual std::vector<std::string> list(const std::filesystem::path& folder) const = 0;

    /// For a tree that has grown.
    void forget_listings();

private:
    struct Listing {
        std::vector<std::string> names;
        std::unordered_map<std::string, std::vector<std::size_t>> positions_of_reading;
    };

    [[nodiscard]] const Listing& listing_of(const std::filesystem::path& folder);
    [[nodiscard]] std::vector<std::filesystem::path> entries_called(
        const std::vector<std::filesystem::path>& folders, std::string_view name);

    std::unordered_map<std::string, Listing> listing_of_folder_;
    /// By where the search starts, and the name.
    std::map<std::pair<std::string, std::string>, std::vector<std::filesystem::path>> folders_of_name_;
};

}  // namespace raykiln::io
