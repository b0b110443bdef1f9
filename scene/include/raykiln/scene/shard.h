#pragma once

#include <cstdint>

namespace raykiln {

inline constexpr std::uint32_t max_shards = 1U << 16;

/// One of `count` interleaved parts of an image. By default, the whole of it.
struct Shard {
    /// The side of the squares that are dealt out, from the top left of the whole image.
    static constexpr int tile_side = 8;

    std::uint32_t index = 0;
    std::uint32_t count = 1;

    /// The shards take turns along each row of tiles. Rows start at multiples of the golden ratio, so that no
    /// column or diagonal falls to one shard, whatever their count. Stored shards depend on this rule.
    [[nodiscard]] bool has(int x, int y) const {
        constexpr std::uint32_t golden_ratio = 0x9E3779B9;  // Its fraction, in 32 bits.
        const std::uint32_t phase = static_cast<std::uint32_t>(y / tile_side) * golden_ratio;
        const auto start = static_cast<std::uint32_t>(std::uint64_t{phase} * count >> 32U);
        return (static_cast<std::uint32_t>(x / tile_side) + start) % count == index;
    }

    friend bool operator==(const Shard&, const Shard&) = default;
};

}  // namespace raykiln
