#include "quake/files/bytes.h"

#include <fstream>

namespace raykiln::io::quake {

std::uint64_t size_of_file(const std::filesystem::path& path) {
    std::error_code error;
    const std::uint64_t size = std::filesystem::file_size(path, error);
    return error ? 0 : size;
}

std::string read_range(const std::filesystem::path& path, std::uint64_t offset, std::uint64_t size) {
    const std::uint64_t file_size = size_of_file(path);
    if (offset >= file_size) {
        return {};
    }
    std::string bytes(std::min(size, file_size - offset), '\0');
    std::ifstream stream(path, std::ios::binary);
    stream.seekg(static_cast<std::streamoff>(offset));
    stream.read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    bytes.resize(stream.gcount());
    return bytes;
}

}  // namespace raykiln::io::quake
