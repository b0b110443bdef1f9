#include "files/disk_tree.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "report.h"

namespace raykiln::io {
namespace {

[[noreturn]] void fail_to_read(const std::filesystem::path& path, int error) {
    fail_on_file(path, "cannot read: " + std::generic_category().message(error));
}

}  // namespace

DiskFile::DiskFile(std::filesystem::path path, std::uint64_t offset)
    : path_(std::move(path)),
      stream_(std::fopen(path_.c_str(), "rbe"), [](std::FILE* stream) { return std::fclose(stream); }) {
    if (!stream_ || (offset > 0 && fseeko(stream_.get(), static_cast<off_t>(offset), SEEK_SET) != 0)) {
        fail_to_read(path_, errno);
    }
}

void DiskFile::read(std::string& bytes, std::uint64_t size) {
    std::array<char, 1 << 16> block{};
    while (size > 0 && std::feof(stream_.get()) == 0) {
        const std::size_t count =
            std::fread(block.data(), 1, std::min<std::uint64_t>(size, block.size()), stream_.get());
        if (std::ferror(stream_.get()) != 0) {
            fail_to_read(path_, errno);
        }
        bytes.append(block.data(), count);
        size -= count;
    }
}

std::filesystem::path DiskTree::real_path(const std::filesystem::path& path) const {
    std::error_code absent;
    return std::filesystem::canonical(path, absent);
}

bool DiskTree::is_file(const std::filesystem::path& path) const {
    std::error_code absent;
    return std::filesystem::is_regular_file(path, absent);
}

std::uint64_t DiskTree::size(const std::filesystem::path& file) const {
    std::error_code error;
    const std::uint64_t size = std::filesystem::file_size(file, error);
    if (error == std::errc::not_supported) {
        fail_on_file(file, "cannot read: it is not a regular file");
    }
    if (error) {
        fail_to_read(file, error.value());
    }
    return size;
}

std::string DiskTree::read(const std::filesystem::path& file, std::uint64_t offset,
                           std::uint64_t size) const {
    const std::uint64_t file_size = this->size(file);
    offset = std::min(offset, file_size);
    size = std::min(size, file_size - offset);
    std::string bytes;
    bytes.reserve(size);
    DiskFile(file, offset).read(bytes, size);
    return bytes;
}

std::vector<std::string> DiskTree::list(const std::filesystem::path& folder) const {
    std::vector<std::string> names;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
         entry.increment(error)) {
        names.push_back(entry->path().filename());
    }
    return names;
}

}  // namespace raykiln::io
