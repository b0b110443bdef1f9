#pragma once

#include <string>

#include "big_endian.h"

namespace raykiln::io::bmt {

/// Appends numbers, enumerators and Imath vectors to `bytes`, big-endian.
template <class T, class... More>
void put(std::string& bytes, const T& value, const More&... more) {
    if constexpr (requires { T::dimensions(); }) {
        for (int i = 0; i < static_cast<int>(T::dimensions()); ++i) {
            put(bytes, value[i]);
        }
    } else {
        bytes += big_endian(value);
    }
    (put(bytes, more), ...);
}

}  // namespace raykiln::io::bmt
