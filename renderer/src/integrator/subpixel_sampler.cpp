#include "integrator/subpixel_sampler.h"

#include <algorithm>
#include <limits>

#include "camera/pixel_filter.h"
#include "sampling/scramble.h"

namespace raykiln {
namespace {

/// A randomly shifted lattice of the van der Corput sequence and the golden ratio's multiples.
V2f fragment_numbers(std::uint32_t pixel_seed, std::uint32_t index) {
    constexpr std::uint32_t golden_ratio = 0x9E3779B9;
    const std::uint32_t seed = hash(~pixel_seed);
    return {unit_float(reverse_bits(index) + seed), unit_float(index * golden_ratio + hash(seed))};
}

}  // namespace

void SubpixelSampler::aim(std::span<const EmitterFragment> fragments, const SampleRun& run,
                          std::uint32_t index, const PathQueue& paths, std::size_t i) {
    const V2f u = fragment_numbers(paths.sampler_seed[i] + place_in_block(paths.reversed_index[i]), index);
    const float total = fragments.back().sum_so_far;
    const float target = u.x * total;
    const auto fragment = std::ranges::upper_bound(fragments.first(fragments.size() - 1), target, {},
                                                   &EmitterFragment::sum_so_far);
    const float before = fragment == fragments.begin() ? 0 : fragment[-1].sum_so_far;
    const float rest =
        fragment->sum_so_far > before ? (target - before) / (fragment->sum_so_far - before) : 0;
    const float shift = std::min(rest, u.y) / 2;  // As `sample_triangle`.
    const V2f offset = interpolate(fragment->corners, rest - shift, u.y - shift);

    const Projection& projection = context_.projection;
    const V2f place = V2f(V2i(run.x, run.y)) + V2f(0.5F) - projection.half_size + offset;
    const std::size_t ray = rays_.size++;
    rays_.rays[ray] = projection.unit_ray_through(place);
    rays_.throughput.set(
        ray, Rgb(filter_density(context_.settings.filter, offset) * total / fragment->brightness));
    rays_.pdf[ray] = std::numeric_limits<float>::infinity();
    rays_.sampler_seed[ray] = paths.sampler_seed[i];
    rays_.reversed_index[ray] = paths.reversed_index[i];
    rays_.slot[ray] = paths.slot[i];
    targets_[ray] = fragment->light;
}

std::size_t SubpixelSampler::collect(std::span<const SampleRun> runs, PathQueue& paths, std::size_t first,
                                     RayCaster& caster, ContributionQueue& emission) {
    const auto light_at = [&](const accel::Hit& hit) {
        return hit ? context_.local_lights.light_at(hit) : no_light;
    };
    std::fill(&paths.hit_subpixel_emitter[first], &paths.hit_subpixel_emitter[paths.size], 0);
    rays_.size = 0;
    for (const SampleRun& run : runs) {
        const std::span<const EmitterFragment> fragments = context_.subpixel_emitters.at(run.x, run.y);
        for (std::uint32_t index = run.first; index < run.end && !fragments.empty(); ++index) {
            const std::size_t i = first + (index - run.first);
            paths.hit_subpixel_emitter[i] =
                std::ranges::binary_search(fragments, light_at(paths.hits[i]), {}, &EmitterFragment::light)
                    ? 1
                    : 0;
            aim(fragments, run, index, paths, i);
        }
        first += run.end - run.first;
    }

    // The camera's own rays bring the light of additive surfaces on the way.
    const std::size_t queued = emission.size;
    caster.find_hits(rays_, 0, RayKind::camera, emission);
    emission.size = queued;
    arrived_.size = 0;
    for (std::size_t ray = 0; ray < rays_.size; ++ray) {
        if (light_at(rays_.hits[ray]) == targets_[ray]) {
            arrived_.add(rays_.rays[ray], rays_.hits[ray]);
            emission.items[emission.size++] = {rays_.throughput.at(ray), rays_.slot[ray]};
        }
    }
    context_.kernels.evaluate_crossings(context_, arrived_);
    for (std::size_t i = 0; i < arrived_.size; ++i) {
        emission.items[queued + i].radiance *= arrived_.crossings[i].emission;
    }
    return rays_.size;
}

}  // namespace raykiln
