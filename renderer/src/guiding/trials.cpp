#include "guiding/trials.h"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "integrator/path_tracer.h"

namespace raykiln {
namespace {

/// A tile counts as at least these shares of the image's indirect light, and of all its light.
constexpr double darkest_of_indirect = 0.2;
constexpr double darkest_of_all = 0.02;

/// A tile's own mean is believed as far as it has more than this many equal finds.
constexpr double prior_tile_finds = 8;

/// No single path may add more than this to the variance, lest one firefly decide what is learnt.
constexpr float most_noise_of_one_find = 0.02F;

/// Rounding may leave a difference of sums below 0.
float usable(float value) { return value > 0 && std::isfinite(value) ? value : 0; }

float direct_light(const Lesson& lesson) {
    return usable(lesson.outcomes[guided_distant_light].light) +
           usable(lesson.outcomes[guided_local_light].light);
}

}  // namespace

class Trials::Tracer {
public:
    Tracer(const RenderContext& context, const Guide& guide, const PhotonMaps* photons)
        : context_(context), tracer_(context, {.photons = photons}, values_, {&guide, &recorder_}) {}

    /// The pixels lie on Roberts's R2 sequence. No sample of the picture or of the caustics' pilot has these
    /// numbers, and those of a pair are independent.
    void trace(std::uint32_t first, Wave& wave) {
        const V2i& size = context_.settings.size;
        values_.fill({});
        samples_.size = wave_size;
        for (std::uint32_t i = 0; i < wave_size; ++i) {
            const std::uint32_t pair = (first + i) / 2;
            const std::uint64_t x = static_cast<std::uint32_t>(pair * 0xC13FA9A9U);
            const std::uint64_t y = static_cast<std::uint32_t>(pair * 0x91E10DA5U);
            samples_.x[i] = x * size.x >> 32U;
            samples_.y[i] = y * size.y >> 32U;
            samples_.index[i] = (2 + i % 2) * max_samples + pair;
            wave.tile_of_slot[i] = (y * tiles_across >> 32U) * tiles_across + (x * tiles_across >> 32U);
        }
        tracer_.trace(samples_);
        wave.lessons = recorder_.finish();
    }

private:
    const RenderContext& context_;
    std::array<SampleValue, wave_size> values_{};
    LessonRecorder recorder_{values_};
    PathTracer tracer_;
    SampleQueue samples_;
};

void Trials::trace(const RenderContext& context, const Guide& guide, const PhotonMaps* photons,
                   std::uint32_t waves) {
    std::vector<Wave> traced(waves);
    tbb::enumerable_thread_specific<std::unique_ptr<Tracer>> tracers(
        [&] { return std::make_unique<Tracer>(context, guide, photons); });
    tbb::parallel_for(std::uint32_t{0}, waves,
                      [&](std::uint32_t i) { tracers.local()->trace(paths_ + i * wave_size, traced[i]); });
    std::ranges::move(traced, std::back_inserter(waves_));
    paths_ += waves * wave_size;
}

/// Indirect light stands for the darker pixels, where most of the noise is.
auto Trials::tile_brightness() const -> std::array<float, tiles_across * tiles_across> {
    Tile all;
    for (const Tile& tile : tiles_) {
        all = {all.paths + tile.paths, all.direct + tile.direct, all.indirect + tile.indirect};
    }
    const double darkest =
        std::max(darkest_of_indirect * all.indirect, darkest_of_all * (all.direct + all.indirect)) /
        all.paths;
    std::array<float, tiles_across * tiles_across> brightness{};
    std::ranges::transform(tiles_, brightness.begin(), [&](const Tile& tile) {
        const double finds = tile.indirect > 0 ? tile.indirect * tile.indirect / tile.indirect_squares : 0;
        const double own = finds > 0 ? tile.indirect / tile.paths : 0;
        const double believed = std::lerp(all.indirect / all.paths, own, finds / (finds + prior_tile_finds));
        return static_cast<float>(std::max(believed, darkest));
    });
    return brightness;
}

void Trials::weigh() {
    std::size_t count = lessons_.size();
    for (const Wave& wave : waves_) {
        count += wave.lessons.size();
        for (const Lesson& lesson : wave.lessons) {
            if (const double light = usable(lesson.outcomes[guided_direction].light); lesson.is_first) {
                Tile& tile = tiles_[wave.tile_of_slot[lesson.slot]];
                tile = {tile.paths + 1, tile.direct + direct_light(lesson), tile.indirect + light,
                        tile.indirect_squares + light * light};
            }
        }
    }
    lessons_.reserve(count);
    const auto brightness = tile_brightness();
    const float brightest = std::sqrt(most_noise_of_one_find * static_cast<float>(paths_));
    double squares = 0;
    for (Wave& wave : waves_) {
        std::array<float, wave_size> direct{};
        for (const Lesson& lesson : wave.lessons) {
            direct[lesson.slot] += lesson.is_first ? direct_light(lesson) : 0;
        }
        for (Lesson& lesson : wave.lessons) {
            // A path that was weighed by its own light would hide the value of a rare find.
            const float partner = direct[lesson.slot ^ 1U];
            const float weight = usable(1 / std::max(brightness[wave.tile_of_slot[lesson.slot]], partner));
            lesson.stake = usable(lesson.stake);
            lesson.weight = weight;
            for (Outcome& outcome : lesson.outcomes) {
                outcome.light = std::min(usable(outcome.light * weight), brightest);
            }
            if (lesson.is_first) {
                const double indirect = lesson.outcomes[guided_direction].light;
                const double difference =
                    std::min(std::abs(direct[lesson.slot] - partner) * weight, brightest);
                squares += indirect * indirect + first_light_noise_share * difference * difference / 2;
            }
        }
        lessons_.insert(lessons_.end(), wave.lessons.begin(), wave.lessons.end());
        wave.lessons = std::vector<Lesson>();
    }
    noise_ = squares / static_cast<double>(waves_.size() * wave_size);
    waves_.clear();
}

}  // namespace raykiln
