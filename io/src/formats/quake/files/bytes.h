#pragma once

#include <string_view>

#include "byte_reader.h"

namespace raykiln::io::quake {

[[nodiscard]] inline ByteReader little_endian(std::string_view bytes) { return {bytes, std::endian::little}; }

}  // namespace raykiln::io::quake
