#pragma once

// The steps of wide/sampler-inl.h, for one number at a time.

#include <cstdint>

namespace raykiln {

[[nodiscard]] constexpr std::uint32_t hash(std::uint32_t x) {
    x = (x ^ (x >> 16U)) * 0x7FEB352DU;
    x = (x ^ (x >> 15U)) * 0x846CA68BU;
    return x ^ (x >> 16U);
}

[[nodiscard]] constexpr std::uint32_t scramble_reversed(std::uint32_t x, std::uint32_t seed) {
    x ^= x * 0x3D20ADEAU;
    x = (x + seed) * ((seed >> 16U) | 1U);
    x ^= x * 0x05526C56U;
    return x ^ (x * 0x53A22864U);
}

[[nodiscard]] constexpr std::uint32_t reverse_bits(std::uint32_t x) {
    x = (x & 0x55555555U) << 1U | (x >> 1U & 0x55555555U);
    x = (x & 0x33333333U) << 2U | (x >> 2U & 0x33333333U);
    x = (x & 0x0F0F0F0FU) << 4U | (x >> 4U & 0x0F0F0F0FU);
    return __builtin_bswap32(x);
}

}  // namespace raykiln
