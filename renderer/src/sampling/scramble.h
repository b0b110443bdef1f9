#pragma once

// Random bits, for one number at a time.

#include <cstdint>

namespace raykiln {

using Bits = std::uint32_t;

/// A 32-bit fraction as a float in [0, 1).
[[nodiscard]] constexpr float unit_float(std::uint32_t fraction) {
    return static_cast<float>(fraction >> 8U) * 0x1p-24F;
}

[[nodiscard]] constexpr std::uint32_t reverse_bits(std::uint32_t x) {
    x = (x & 0x55555555U) << 1U | (x >> 1U & 0x55555555U);
    x = (x & 0x33333333U) << 2U | (x >> 2U & 0x33333333U);
    x = (x & 0x0F0F0F0FU) << 4U | (x >> 4U & 0x0F0F0F0FU);
    return __builtin_bswap32(x);
}

#include "sampling/scramble_steps.h"

/// A number in [0, 1) for one sample. The samples of a pixel, and of its neighbours, are stratified for each
/// seed.
[[nodiscard]] inline float stratified_number(std::uint32_t seed, std::uint32_t reversed_index) {
    const std::uint32_t index = shuffled_index(reversed_index, seed);
    return unit_float(reverse_bits(scramble_reversed(index, hash(seed + 1))));
}

}  // namespace raykiln
