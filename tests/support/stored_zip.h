#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace raykiln::test {

using NamedContents = std::vector<std::pair<std::string, std::string>>;

/// A zip archive without compression, spelled without the library that reads it.
inline std::string stored_zip(const NamedContents& files) {
    const auto little_endian = [](std::uint64_t value, int size) {
        std::string bytes;
        for (int i = 0; i < size; ++i, value >>= 8) {
            bytes += static_cast<char>(value & 0xFF);
        }
        return bytes;
    };
    std::string archive;
    std::string directory;
    for (const auto& [name, contents] : files) {
        std::uint32_t crc = 0xFFFFFFFF;
        for (const unsigned char byte : contents) {
            crc ^= byte;
            for (int bit = 0; bit < 8; ++bit) {
                crc = crc >> 1 ^ (crc & 1) * 0xEDB88320;
            }
        }
        const std::string fields = little_endian(10, 10) + little_endian(~crc, 4) +
                                   little_endian(contents.size(), 4) + little_endian(contents.size(), 4) +
                                   little_endian(name.size(), 4);
        directory.append("PK\1\2").append(little_endian(10, 2)).append(fields).append(10, '\0');
        directory.append(little_endian(archive.size(), 4)).append(name);
        archive.append("PK\3\4").append(fields).append(name).append(contents);
    }
    return archive + directory + "PK\5\6" + little_endian(0, 4) + little_endian(files.size(), 2) +
           little_endian(files.size(), 2) + little_endian(directory.size(), 4) +
           little_endian(archive.size(), 6);
}

}  // namespace raykiln::test
