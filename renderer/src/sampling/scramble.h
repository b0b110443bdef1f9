#pragma once

// Random bits, for one number at a time.

#include <cstdint>

namespace raykiln {

using Bits = std::uint32_t;
#include "sampling/scramble_steps.h"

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

}  // namespace raykiln
