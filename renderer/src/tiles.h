#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "raykiln/scene/film.h"

namespace raykiln {

/// The samples [first, end) of one pixel.
struct SampleRun {
    int x = 0;
    int y = 0;
    std::uint32_t first = 0;
    std::uint32_t end = 0;
};

/// Deals the tiles of a window to any number of threads. The more samples a pixel takes, the smaller a tile
/// is, so that threads finish together even on a tiny image.
class TileDealer {
public:
    TileDealer(const PixelWindow& window, std::uint32_t first, std::uint32_t end);

    /// Replaces `runs` by those of the next tile, or by none when all are dealt. They follow a Z curve, so
    /// that any 64 consecutive samples lie close together.
    void deal(std::vector<SampleRun>& runs);

private:
    PixelWindow window_;
    std::uint32_t first_;
    std::uint32_t end_;
    int side_;
    std::atomic<std::size_t> next_ = 0;
};

}  // namespace raykiln
