#pragma once

#include <cstdint>
#include <span>

#include "film/tiles.h"
#include "integrator/ray_caster.h"

namespace raykiln {

/// Casts one thread's rays from the camera at the emitters that cover only part of a pixel.
class SubpixelSampler {
public:
    explicit SubpixelSampler(const RenderContext& context) : context_(context) {}

    /// Queues the light of the fragments for a wave of samples, whose camera rays have their hits in `paths`
    /// from `first` on, and marks those of them that hit a fragment. Returns the number of rays.
    std::size_t collect(std::span<const SampleRun> runs, PathQueue& paths, std::size_t first,
                        RayCaster& caster, ContributionQueue& emission);

private:
    /// Adds a ray for path `i`, which is sample `index` of the run.
    void aim(std::span<const EmitterFragment> fragments, const SampleRun& run, std::uint32_t index,
             const PathQueue& paths, std::size_t i);

    const RenderContext& context_;
    PathQueue rays_{};
    /// The light that each ray is aimed at.
    Column<std::uint32_t> targets_{};
    /// The rays that have reached it.
    CrossingBatch arrived_;
};

}  // namespace raykiln
