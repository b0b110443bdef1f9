#pragma once

#include <deque>
#include <mutex>
#include <optional>

#include "files/file_tree.h"
#include "files/zip_archive.h"

namespace raykiln::io {

/// A zip archive as a folder at its own path, so `a.zip/b/c.obj` is a file. No path leads out of it.
class ZipTree : public FileTree {
public:
    /// `bytes` are those of the file that `report` is about, and must last as long as files are read.
    ZipTree(std::string_view bytes, const Report& report);

    /// Turns the archive within this one that `report` is about into a folder too.
    void open_inner(const Report& report);

    [[nodiscard]] const std::filesystem::path& root() const { return root_; }
    /// All the files below a folder, in order.
    [[nodiscard]] std::vector<std::filesystem::path> files_below(const std::filesystem::path& folder) const;
    /// The one file of that name in any folder. Empty if there is none, or there are several.
    [[nodiscard]] std::filesystem::path only_file_called(std::string_view name) const;

    [[nodiscard]] std::filesystem::path real_path(const std::filesystem::path& path) const override;
    [[nodiscard]] bool is_file(const std::filesystem::path& path) const override;
    [[nodiscard]] std::uint64_t size(const std::filesystem::path& file) const override;
    [[nodiscard]] std::string read(const std::filesystem::path& file, std::uint64_t offset,
                                   std::uint64_t size) const override;

private:
    struct File {
        const ZipArchive* archive;
        const ZipArchive::Entry* entry;
    };

    [[nodiscard]] std::vector<std::string> list(const std::filesystem::path& folder) const override;

    void add_archive(std::string_view bytes, const Report& report, const std::string& prefix);
    /// The path from the root. Nothing if it leads out of the archive.
    [[nodiscard]] std::optional<std::string> name_of(const std::filesystem::path& path) const;
    [[nodiscard]] const File& file_at(const std::filesystem::path& path) const;
    [[nodiscard]] std::string_view kept_contents(const File& file) const;

    std::filesystem::path root_;
    std::deque<ZipArchive> archives_;
    std::map<std::string, File> file_of_name_;
    /// Empty where several files share a name.
    std::unordered_map<std::string, std::string> name_of_file_name_;
    mutable std::mutex mutex_;
    /// Of inner archives, and of the files that are read in parts.
    mutable std::map<const ZipArchive::Entry*, std::string> contents_of_entry_;
};

}  // namespace raykiln::io
