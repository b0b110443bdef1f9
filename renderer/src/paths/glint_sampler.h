#pragma once

#include <cstdint>
#include <span>

#include "paths/ray_caster.h"
#include "paths/tiles.h"

namespace raykiln {

/// Casts one thread's rays from the camera at the glints of `GlintMap`.
class GlintSampler {
public:
    explicit GlintSampler(const Stage& stage) : stage_(stage) {}

    /// Queues the light of the glints for a wave of samples, whose camera rays have their hits in `paths`
    /// from `first` on, and marks those of them that hit a glint. Returns the number of rays.
    std::size_t collect(std::span<const SampleRun> runs, PathQueue& paths, std::size_t first,
                        RayCaster& caster, ContributionQueue& shown);

private:
    /// Adds a ray for path `i`, which is sample `index` of the run.
    void aim(std::span<const Glint> glints, const SampleRun& run, std::uint32_t index, const PathQueue& paths,
             std::size_t i);

    const Stage& stage_;
    PathQueue rays_{};
    /// The light that each ray is aimed at.
    Column<std::uint32_t> targets_{};
};

}  // namespace raykiln
