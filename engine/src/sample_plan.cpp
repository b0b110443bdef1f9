#include "sample_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "raykiln/engine/internal/sample_counts.h"

namespace raykiln {
namespace {

/// Where no count is given: what a stopped render set out to do, else all that fit in the time. Shards must
/// end with equal samples, so time alone cannot decide theirs.
std::uint32_t implied_samples(const RenderOptions& options, const Rendering& rendering) {
    if (rendering.unfinished_at && rendering.samples < max_samples) {
        return rendering.samples;
    }
    if (options.time_seconds && options.shard == Shard{}) {
        return max_samples;
    }
    const bool is_finished = rendering.samples > 0 && !rendering.unfinished_at;
    if (is_finished) {
        return rendering.samples;
    }
    return options.settings.noise ? default_adaptive_samples : default_samples;
}

}  // namespace

RenderPlan plan_samples(const RenderOptions& options, const Rendering& rendering, Warnings& warnings) {
    const std::uint32_t done = samples_done(rendering);
    const std::uint32_t samples =
        std::max(done, options.samples.value_or(implied_samples(options, rendering)));
    if (done > 0 && (rendering.unfinished_at || samples > done)) {
        if (const std::uint32_t most = most_samples(rendering.film); most > samples) {
            warnings.add(fmt::format(
                "some pixels already have {} samples, which is more than {}, and keep them", most, samples));
        }
    }
    return {.samples_done = done,
            .samples = samples,
            .shard = rendering.shard,
            .checkpoint_seconds = options.checkpoint_seconds};
}

}  // namespace raykiln
