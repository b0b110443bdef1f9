#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include "raykiln/renderer/renderer.h"

namespace raykiln {

/// The samples [first, end) of one pixel.
struct SampleRun {
    int x = 0;
    int y = 0;
    std::uint32_t first = 0;
    std::uint32_t end = 0;
};

/// Hands out the tiles of a pass to any number of threads. The more samples a pixel takes, the smaller a tile
/// is, so that threads finish together even on a tiny image.
class TileScheduler {
public:
    /// A pixel of the film is read only as it is handed out, so those handed out earlier may change
    /// meanwhile.
    TileScheduler(const Film& film, const Pass& pass, const RenderSettings& settings);

    /// Replaces `runs` by those of the next tile that has any, or by none when all are handed out or the pass
    /// is stopped. They follow a Z curve, so that any 64 consecutive samples lie close together.
    void next_tile(std::vector<SampleRun>& runs);

    [[nodiscard]] bool is_empty() const { return stopped_ || next_ >= tiles_; }
    /// Whether the pass was stopped with tiles left.
    [[nodiscard]] bool was_cut_short() const { return next_ < tiles_; }

private:
    void find_runs(std::size_t tile, std::vector<SampleRun>& runs) const;
    void consult_caller();

    const Film& film_;
    const Pass& pass_;
    const RenderSettings& settings_;
    int side_;
    /// The tiles that touch the film's window, on a grid from the top left of the image.
    PixelWindow grid_;
    std::size_t tiles_;
    std::atomic<std::size_t> next_ = 0;
    std::atomic<bool> stopped_ = false;
    std::mutex caller_mutex_;
};

}  // namespace raykiln
