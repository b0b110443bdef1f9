#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "caustics/cell_index.h"

namespace raykiln {

/// Where a search for points is sure to find none, as a Bloom filter over the grids of a `CellIndex`. In most
/// scenes caustics are sparse, and a vector of vertices learns that from one gather.
struct Occupancy {
    static constexpr std::array<std::uint32_t, 3> axis_factors{0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D};

    Occupancy(std::span<const V3f> points, const Box3f& bounds, const CellIndex& cells);

    /// Of all the grids. No search reaches a point from before it.
    V3f corner{0};
    /// The bit of a cell is set if a point lies within half a cell of it. Its place is the hash of the cell's
    /// level and its coordinates times `axis_factors`. Empty if the points are too many or too far apart.
    std::vector<std::uint32_t> words{};
};

}  // namespace raykiln
