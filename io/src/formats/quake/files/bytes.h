#pragma once

#include <algorithm>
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

}  // namespace raykiln::io::quake
