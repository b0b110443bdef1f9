#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "byte_reader.h"

namespace raykiln::io::quake {

[[nodiscard]] inline ByteReader little_endian(std::string_view bytes) { return {bytes, std::endian::little}; }

/// As much of the range as `bytes` has.
[[nodiscard]] inline std::string_view clipped(std::string_view bytes, std::size_t offset,
                                              std::size_t size = std::string_view::npos) {
    return bytes.substr(std::min(offset, bytes.size()), size);
}

/// What follows the NUL in a name's field is garbage.
[[nodiscard]] inline std::string_view until_nul(std::string_view field) {
    return field.substr(0, field.find('\0'));
}

/// 0 for what is not a regular file.
[[nodiscard]] std::uint64_t size_of_file(const std::filesystem::path& path);

/// As much of a range of a regular file as it has; nothing for any other file.
[[nodiscard]] std::string read_range(const std::filesystem::path& path, std::uint64_t offset = 0,
                                     std::uint64_t size = UINT32_MAX);

}  // namespace raykiln::io::quake
