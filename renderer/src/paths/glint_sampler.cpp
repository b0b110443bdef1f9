#include "paths/glint_sampler.h"

#include <algorithm>
#include <limits>

#include "camera/pixel_filter.h"
#include "paths/scramble.h"

namespace raykiln {
namespace {

/// A randomly shifted lattice of the van der Corput sequence and the golden ratio's multiples.
V2f glint_numbers(std::uint32_t pixel_seed, std::uint32_t index) {
    constexpr std::uint32_t golden_ratio = 0x9E3779B9;
    const std::uint32_t seed = hash(~pixel_seed);
    return {unit_float(reverse_bits(index) + seed), unit_float(index * golden_ratio + hash(seed))};
}

V3f value_over_image(const OverImage& vector, V2f place) {
    return vector.per_column * place.x + vector.per_row * place.y + vector.centre;
}

}  // namespace

void GlintSampler::aim(std::span<const Glint> glints, const SampleRun& run, std::uint32_t index,
                       const PathQueue& paths, std::size_t i) {
    const V2f u = glint_numbers(paths.pixel_seed[i], index);
    const float total = glints.back().sum_so_far;
    const float target = u.x * total;
    const auto glint =
        std::ranges::upper_bound(glints.first(glints.size() - 1), target, {}, &Glint::sum_so_far);
    const float before = glint == glints.begin() ? 0 : glint[-1].sum_so_far;
    const float rest = glint->sum_so_far > before ? (target - before) / (glint->sum_so_far - before) : 0;
    const float shift = std::min(rest, u.y) / 2;  // As `sample_triangle`.
    const V2f offset = interpolate(glint->corners, rest - shift, u.y - shift);

    const Projection& projection = stage_.projection;
    const V2f place = V2f(V2i(run.x, run.y)) + V2f(0.5F) - projection.half_size + offset;
    const V3f origin = value_over_image(projection.origin, place);
    const V3f direction = value_over_image(projection.direction, place).normalized();
    const std::size_t ray = rays_.size++;
    rays_.rays[ray] = {.origin = {origin.x, origin.y, origin.z},
                       .direction = {direction.x, direction.y, direction.z}};
    rays_.throughput.set(ray,
                         Rgb(filter_density(stage_.settings.filter, offset) * total / glint->brightness));
    rays_.pdf[ray] = std::numeric_limits<float>::infinity();
    rays_.pixel_seed[ray] = paths.pixel_seed[i];
    rays_.reversed_index[ray] = paths.reversed_index[i];
    rays_.slot[ray] = paths.slot[i];
    targets_[ray] = glint->light;
}

std::size_t GlintSampler::collect(std::span<const SampleRun> runs, PathQueue& paths, std::size_t first,
                                  RayCaster& caster, ContributionQueue& shown) {
    const auto light_at = [&](const accel::Hit& hit) { return hit ? stage_.lights.light_at(hit) : no_light; };
    std::fill(&paths.hit_glint[first], &paths.hit_glint[paths.size], 0);
    rays_.size = 0;
    for (const SampleRun& run : runs) {
        const std::span<const Glint> glints = stage_.glints.at(run.x, run.y);
        for (std::uint32_t index = run.first; index < run.end && !glints.empty(); ++index) {
            const std::size_t i = first + (index - run.first);
            paths.hit_glint[i] =
                std::ranges::binary_search(glints, light_at(paths.hits[i]), {}, &Glint::light) ? 1 : 0;
            aim(glints, run, index, paths, i);
        }
        first += run.end - run.first;
    }

    // The camera's own rays bring the light of additive surfaces on the way.
    const std::size_t queued = shown.size;
    caster.find_hits(rays_, 0, true, shown);
    shown.size = queued;
    for (std::size_t ray = 0; ray < rays_.size; ++ray) {
        if (light_at(rays_.hits[ray]) == targets_[ray]) {
            const Rgb emission = stage_.materials.at(stage_.world.point_of(rays_.hits[ray])).emission;
            shown.items[shown.size++] = {emission * rays_.throughput.at(ray), rays_.slot[ray]};
        }
    }
    return rays_.size;
}

}  // namespace raykiln
