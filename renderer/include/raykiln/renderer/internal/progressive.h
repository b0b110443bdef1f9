#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "raykiln/renderer/renderer.h"

namespace raykiln {

/// How far a progressive render has come.
struct RenderProgress {
    /// Every pixel has had its turn at this many samples. After a stop, some have more.
    std::uint32_t samples = 0;
    /// The time spent on samples in this call, without checkpoints.
    double seconds = 0;
    RenderStatistics work{};
};

struct RenderPlan {
    /// `RenderProgress::samples` of the render that this one continues.
    std::uint32_t samples_done = 0;
    std::uint32_t samples = 0;
    Shard shard{};
    /// Ends the render early, but not before every pixel has a sample.
    std::optional<double> time_limit_seconds{};
    /// Is asked every few milliseconds whether to end at once, from any thread but never from two at once.
    std::function<bool()> is_interrupted{};
    ProgressCallback progress{};

    /// Is called on the caller's thread while the film is at rest, but not at the end. What it throws ends
    /// the render.
    std::function<void(const RenderProgress&)> checkpoint{};
    /// The rendering time between checkpoints. By default it is a minute, or longer if they would take over
    /// 1% of the time. It is never shorter than the last one took.
    std::optional<double> checkpoint_seconds{};
};

/// Refines the whole film in passes, so that it holds a picture whenever it stops. The pixels at the end do
/// not depend on the passes, the checkpoints, or how often the render was stopped and continued.
RenderProgress render_progressively(const Renderer& renderer, Film& film, const RenderPlan& plan);

}  // namespace raykiln
