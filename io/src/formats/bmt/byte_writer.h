#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string>

namespace raykiln::io::bmt {

/// Appends numbers, enumerators and Imath vectors to `bytes`, big-endian.
template <class T, class... More>
void put(std::string& bytes, const T& value, const More&... more) {
    if constexpr (requires { T::dimensions(); }) {
        for (int i = 0; i < static_cast<int>(T::dimensions()); ++i) {
            put(bytes, value[i]);
        }
    } else {
        auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
        if (std::endian::native != std::endian::big) {
            std::reverse(raw.begin(), raw.end());
        }
        bytes.append(raw.data(), raw.size());
    }
    (put(bytes, more), ...);
}

}  // namespace raykiln::io::bmt
