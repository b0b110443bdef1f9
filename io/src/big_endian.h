#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string>

namespace raykiln::io {

/// The bytes of a number, the highest first.
template <class T>
[[nodiscard]] std::string big_endian(T value) {
    auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (std::endian::native != std::endian::big) {
        std::ranges::reverse(bytes);
    }
    return {bytes.begin(), bytes.end()};
}

}  // namespace raykiln::io
