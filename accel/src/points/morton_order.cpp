#include "points/morton_order.h"

#include <array>
#include <numeric>

#include "builder/box.h"

namespace raykiln::accel {
namespace {

/// Of each coordinate, and of each digit of the radix sort.
constexpr unsigned grid_bits = 10;
constexpr std::uint32_t grid_cells = 1U << grid_bits;

constexpr std::uint32_t spread_bits(std::uint32_t x) {
    x = (x | x << 16U) & 0x030000FF;
    x = (x | x << 8U) & 0x0300F00F;
    x = (x | x << 4U) & 0x030C30C3;
    return (x | x << 2U) & 0x09249249;
}

/// Each point's code, above its number.
std::vector<std::uint64_t> morton_keys(std::span<const Vec3> points) {
    using namespace builder;
    Box bounds;
    for (const Vec3& point : points) {
        if (is_finite(point)) {
            bounds.extend(to_float4(point));
        }
    }
    const float density = grid_cells / largest_of_three(bounds.extent());
    std::vector<std::uint64_t> keys(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
        // In this order, the clamp makes 0 of a NaN.
        const Int4 cell =
            truncate(clamp((to_float4(points[i]) - bounds.lower) * density, splat(0), splat(grid_cells - 1)));
        keys[i] =
            std::uint64_t{spread_bits(cell[0]) | spread_bits(cell[1]) << 1U | spread_bits(cell[2]) << 2U}
                << 32U |
            i;
    }
    return keys;
}

void sort_by_codes(std::vector<std::uint64_t>& keys) {
    std::vector<std::uint64_t> sorted(keys.size());
    for (unsigned shift = 32; shift < 32 + 3 * grid_bits; shift += grid_bits) {
        std::array<std::uint32_t, grid_cells> places{};
        for (const std::uint64_t key : keys) {
            ++places[(key >> shift) % grid_cells];
        }
        std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
        for (const std::uint64_t key : keys) {
            sorted[places[(key >> shift) % grid_cells]++] = key;
        }
        keys.swap(sorted);
    }
}

}  // namespace

std::vector<std::uint32_t> morton_order(std::span<const Vec3> points) {
    std::vector<std::uint64_t> keys = morton_keys(points);
    // A few points are too far apart to gain.
    if (keys.size() >= grid_cells / 4) {
        sort_by_codes(keys);
    }
    return {keys.begin(), keys.end()};
}

}  // namespace raykiln::accel
