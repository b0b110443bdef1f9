#include "tiles.h"

namespace raykiln {
namespace {

/// A few milliseconds of work.
constexpr std::uint64_t most_tile_samples = 4096;

int tile_side(std::uint64_t samples_per_pixel) {
    int side = 1;
    for (std::uint64_t doubled = 4 * samples_per_pixel; doubled > 0 && doubled <= most_tile_samples;
         doubled *= 4) {
        side *= 2;
    }
    return side;
}

/// Bits 0, 2, 4 and so on, which are one coordinate of a place on the Z curve.
int even_bits(int code) {
    int value = 0;
    for (int bit = 0; code != 0; ++bit, code >>= 2) {
        value |= (code & 1) << bit;
    }
    return value;
}

}  // namespace

TileDealer::TileDealer(const PixelWindow& window, std::uint32_t first, std::uint32_t end)
    : window_(window), first_(first), end_(end), side_(tile_side(end - first)) {}

void TileDealer::deal(std::vector<SampleRun>& runs) {
    runs.clear();
    const std::size_t columns = (static_cast<std::size_t>(window_.width()) + side_ - 1) / side_;
    const std::size_t rows = (static_cast<std::size_t>(window_.height()) + side_ - 1) / side_;
    const std::size_t tile = next_++;
    if (tile >= columns * rows || first_ == end_) {
        return;
    }
    const int left = window_.x0 + static_cast<int>(tile % columns) * side_;
    const int top = window_.y0 + static_cast<int>(tile / columns) * side_;
    for (int code = 0; code < side_ * side_; ++code) {
        const int right = even_bits(code);
        const int down = even_bits(code >> 1);
        if (right < window_.x1 - left && down < window_.y1 - top) {
            runs.push_back({left + right, top + down, first_, end_});
        }
    }
}

}  // namespace raykiln
