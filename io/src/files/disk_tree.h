#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>

#include "files/file_tree.h"

namespace raykiln::io {

/// A regular file or a pipe, open for reading. Failure throws `Error`.
class DiskFile {
public:
    explicit DiskFile(std::filesystem::path path, std::uint64_t offset = 0);

    /// Appends the next `size` bytes, or all that are left.
    void read(std::string& bytes, std::uint64_t size = UINT64_MAX);

private:
    std::filesystem::path path_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
};

class DiskTree : public FileTree {
public:
    [[nodiscard]] std::filesystem::path real_path(const std::filesystem::path& path) const override;
    [[nodiscard]] bool is_file(const std::filesystem::path& path) const override;
    [[nodiscard]] std::uint64_t size(const std::filesystem::path& file) const override;
    [[nodiscard]] std::string read(const std::filesystem::path& file, std::uint64_t offset,
                                   std::uint64_t size) const override;

private:
    [[nodiscard]] std::vector<std::string> list(const std::filesystem::path& folder) const override;
};

}  // namespace raykiln::io
