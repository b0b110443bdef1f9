#pragma once

// Gzip files and zip archives for tests, spelled byte by byte without the library that reads them.

#include <zlib.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace raykiln::test {

inline std::string little_endian_bytes(std::uint64_t value, int size) {
    std::string bytes;
    for (int i = 0; i < size; ++i) {
        bytes += static_cast<char>(value >> (8 * i));
    }
    return bytes;
}

inline std::string crc_bytes(const std::string& contents) {
    return little_endian_bytes(crc32_z(0, reinterpret_cast<const Bytef*>(contents.data()), contents.size()),
                               4);
}

inline std::string deflated(const std::string& contents) {
    uLongf size = compressBound(contents.size());
    std::string bytes(size, '\0');
    compress(reinterpret_cast<Bytef*>(bytes.data()), &size, reinterpret_cast<const Bytef*>(contents.data()),
             contents.size());
    return bytes.substr(2, size - 6);  // Without zlib's own header and checksum.
}

inline std::string gzipped(const std::string& contents) {
    return "\x1f\x8b\x08" + std::string(7, '\0') + deflated(contents) + crc_bytes(contents) +
           little_endian_bytes(contents.size(), 4);
}

struct ZippedFile {
    std::string name;
    std::string contents{};
    bool is_deflated = true;
    bool is_encrypted = false;
    bool is_link = false;
    std::optional<std::uint32_t> declared_size{};
};

inline std::string zipped(const std::vector<ZippedFile>& files) {
    const auto two = [](std::uint64_t value) { return little_endian_bytes(value, 2); };
    const auto four = [](std::uint64_t value) { return little_endian_bytes(value, 4); };
    constexpr std::uint64_t version = 20;
    constexpr std::uint64_t made_on_unix = 3 << 8;
    std::string body;
    std::string directory;
    for (const ZippedFile& file : files) {
        const std::string data = file.is_deflated ? deflated(file.contents) : file.contents;
        const std::string header =
            two(version) + two(file.is_encrypted ? 1 : 0) + two(file.is_deflated ? Z_DEFLATED : 0) + four(0) +
            crc_bytes(file.contents) + four(data.size()) +
            four(file.declared_size.value_or(file.contents.size())) + two(file.name.size()) + two(0);
        const std::uint64_t mode = file.is_link ? 0120777 : 0100644;
        directory.append("PK\1\2").append(two(made_on_unix + version)).append(header).append(6, '\0');
        directory.append(four(mode << 16)).append(four(body.size())).append(file.name);
        body.append("PK\3\4").append(header).append(file.name).append(data);
    }
    return body + directory + "PK\5\6" + four(0) + two(files.size()) + two(files.size()) +
           four(directory.size()) + four(body.size()) + two(0);
}

}  // namespace raykiln::test
