#pragma once

// The transfer curve of IEC 61966-2-1.

#include <cmath>

#include "raykiln/scene/vectors.h"

namespace raykiln {

template <class T>
[[nodiscard]] T encode_srgb(T linear) {
    return linear <= T(0.0031308) ? T(12.92) * linear : T(1.055) * std::pow(linear, 1 / T(2.4)) - T(0.055);
}

template <class T>
[[nodiscard]] T decode_srgb(T encoded) {
    return encoded <= T(0.04045) ? encoded / T(12.92) : std::pow((encoded + T(0.055)) / T(1.055), T(2.4));
}

[[nodiscard]] inline Rgb encode_srgb(const Rgb& linear) {
    return {encode_srgb(linear.x), encode_srgb(linear.y), encode_srgb(linear.z)};
}

[[nodiscard]] inline Rgb decode_srgb(const Rgb& encoded) {
    return {decode_srgb(encoded.x), decode_srgb(encoded.y), decode_srgb(encoded.z)};
}

}  // namespace raykiln
