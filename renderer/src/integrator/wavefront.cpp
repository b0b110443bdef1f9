#include "integrator/wavefront.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <cassert>
#include <cmath>
#include <memory>
#include <mutex>
#include <numeric>
#include <span>

#include "caustics/photon_sets.h"
#include "film/adaptive.h"
#include "film/aov_recorder.h"
#include "film/feature_recorder.h"
#include "film/tiles.h"
#include "integrator/path_sorter.h"
#include "integrator/path_tracer.h"
#include "integrator/subpixel_sampler.h"

namespace raykiln {
namespace {

/// A wave enters the film once its last path has ended, and after all waves before it. With this many open,
/// one long path seldom keeps new waves from starting.
constexpr std::size_t max_open_waves = 64;

/// One thread's paths. New waves join the survivors of older ones, across tiles too, so that batches stay
/// full at any depth.
class Wavefront {
public:
    Wavefront(const RenderContext& context, const PhotonMaps* photons, const Guide* guide,
              TileScheduler& tiles, Film& film)
        : context_(context),
          tiles_(tiles),
          film_(film),
          tracer_(context, {.photons = photons}, values_, {.guide = guide}),
          sorter_(context),
          subpixel_(context),
          aovs_(context, film),
          features_(context, film, max_open_waves * wave_size) {}

    RenderStatistics run() {
        // Another thread's exception cancels the group.
        while (!tbb::is_current_task_group_canceling()) {
            const std::size_t survivors = tracer_.paths().size;
            if (survivors < wave_size && waves_started_ - waves_finished_ < max_open_waves && start_wave()) {
                bounce(survivors, RayKind::camera);
            } else if (survivors > 0) {
                bounce(0, RayKind::scattered);
            } else {
                break;
            }
            finish_waves();
        }
        assert(waves_finished_ == waves_started_ || tbb::is_current_task_group_canceling());
        return tracer_.statistics();
    }

private:
    static std::size_t first_slot(std::size_t wave) { return wave % max_open_waves * wave_size; }

    /// Returns false if no samples are left.
    bool start_wave() {
        std::vector<SampleRun>& runs = wave_runs_[waves_started_ % max_open_waves];
        runs.clear();
        samples_.size = 0;
        samples_.first_slot = static_cast<std::uint32_t>(first_slot(waves_started_));
        while (samples_.size < wave_size && has_run()) {
            runs.push_back(take_samples(wave_size - samples_.size));
        }
        if (runs.empty()) {
            return false;
        }
        std::fill_n(&values_[samples_.first_slot], samples_.size, SampleValue{0, 0, 0, 1});
        assert(samples_.size <= wave_size && waves_started_ - waves_finished_ < max_open_waves);
        context_.kernels.start_paths(context_, samples_, tracer_.paths());
        ++waves_started_;
        return true;
    }

    bool has_run() {
        if (next_run_ == tile_runs_.size()) {
            tiles_.next_tile(tile_runs_);
            next_run_ = 0;
        }
        return !tile_runs_.empty();
    }

    /// Queues the start of the next run, and returns that part.
    SampleRun take_samples(std::size_t most) {
        SampleRun& rest = tile_runs_[next_run_];
        const auto count = static_cast<std::uint32_t>(std::min<std::size_t>(rest.end - rest.first, most));
        const SampleRun taken{rest.x, rest.y, rest.first, rest.first + count};
        std::fill_n(&samples_.x[samples_.size], count, taken.x);
        std::fill_n(&samples_.y[samples_.size], count, taken.y);
        std::iota(&samples_.index[samples_.size], &samples_.index[samples_.size + count], taken.first);
        samples_.size += count;
        rest.first = taken.end;
        next_run_ += rest.first == rest.end ? 1 : 0;
        return taken;
    }

    /// Takes the paths from `first` on to their next vertex.
    void bounce(std::size_t first, RayKind kind) {
        PathQueue& paths = tracer_.paths();
        tracer_.find_hits(first, kind);
        if (kind == RayKind::camera && !context_.subpixel_emitters.empty()) {
            const std::vector<SampleRun>& runs = wave_runs_[(waves_started_ - 1) % max_open_waves];
            tracer_.statistics().shadow_rays +=
                subpixel_.collect(runs, paths, first, tracer_.caster(), subpixel_light_);
            tracer_.add_light(subpixel_light_);
        }
        if (kind == RayKind::camera) {
            aovs_.record(samples_);
            features_.start_wave(samples_);
        }
        if (kind == RayKind::scattered) {
            sorter_.sort(paths);
        }
        features_.record_hits(paths, first);
        const std::span<const Contribution> unlit = tracer_.shade(first, kind);
        if (kind == RayKind::camera) {
            aovs_.record_unlit(samples_, unlit);
        }
    }

    /// Of the oldest wave that still has a path, or else of the next to start.
    std::size_t first_unfinished_wave() {
        const PathQueue& paths = tracer_.paths();
        const auto oldest = static_cast<std::uint32_t>(first_slot(waves_finished_));
        auto least = static_cast<std::uint32_t>((waves_started_ - waves_finished_) * wave_size);
        for (const std::uint32_t slot : std::span(paths.slot).first(paths.size)) {
            least = std::min(least, (slot - oldest) % std::uint32_t{max_open_waves * wave_size});
        }
        return waves_finished_ + least / wave_size;
    }

    void finish_waves() {
        for (const std::size_t end = first_unfinished_wave(); waves_finished_ < end;) {
            const std::size_t first = first_slot(waves_finished_);
            std::size_t count = 0;
            for (const SampleRun& run : wave_runs_[waves_finished_ % max_open_waves]) {
                add_to_pixel(film_.at(run.x, run.y),
                             tracer_.finish({run.x, run.y}, first + count, run.end - run.first));
                features_.add_to_film(run, first + count);
                count += run.end - run.first;
            }
            ++waves_finished_;
            tracer_.statistics().samples += count;
        }
    }

    void add_to_pixel(FilmPixel& target, std::span<const SampleValue> values) {
        FilmPixel pixel = target;
        for (const SampleValue& value : values) {
            if (std::isfinite(value[0] + value[1] + value[2])) {
                pixel.add(value);
            } else {
                pixel.add({0, 0, 0, value[3]});
                ++tracer_.statistics().bad_samples;
            }
        }
        target = pixel;
    }

    const RenderContext& context_;
    TileScheduler& tiles_;
    Film& film_;
    std::array<SampleValue, max_open_waves * wave_size> values_;
    PathTracer tracer_;
    PathSorter sorter_;
    SubpixelSampler subpixel_;
    AovRecorder aovs_;
    FeatureRecorder features_;
    ContributionQueue subpixel_light_;

    std::vector<SampleRun> tile_runs_;
    std::size_t next_run_ = 0;

    /// The open waves, in a ring.
    std::size_t waves_started_ = 0;
    std::size_t waves_finished_ = 0;
    std::array<std::vector<SampleRun>, max_open_waves> wave_runs_;

    SampleQueue samples_;
};

void check_request(const RenderSettings& settings, const Film& film, const Pass& pass) {
    const PixelWindow& window = film.window();
    if (window.x0 < 0 || window.y0 < 0 || window.x1 > settings.size.x || window.y1 > settings.size.y) {
        throw Error("the film's window reaches outside the image");
    }
    if (film.aovs() != settings.aovs) {
        throw Error("the film does not have the layers of the settings");
    }
    if (pass.first > pass.end || pass.end > max_samples) {
        throw Error("the samples must be a range within the first " + std::to_string(max_samples));
    }
    if (pass.shard.index >= pass.shard.count) {
        throw Error("a shard's number must be below their count");
    }
}

/// Whether any pixel lacks some of the samples.
bool has_work(const RenderContext& context, const Film& film, const Pass& pass) {
    const Pass silent{pass.first, pass.end, pass.shard};
    std::vector<SampleRun> runs;
    TileScheduler(film, silent, context.settings).next_tile(runs);
    return !runs.empty();
}

/// The samples must share one guide and, with caustics, one set of photons.
RenderStatistics sweep(const RenderContext& context, Film& film, const Pass& pass, const Guide* guide) {
    const std::shared_ptr<const PhotonMaps> photons =
        context.caustics && has_work(context, film, pass) ? photons_for(context, pass.first) : nullptr;
    TileScheduler tiles(film, pass, context.settings);
    RenderStatistics total;
    std::mutex total_mutex;
    tbb::parallel_for(0, tbb::this_task_arena::max_concurrency(), [&](int /*thread*/) {
        if (tiles.is_empty()) {
            return;
        }
        const RenderStatistics part =
            std::make_unique<Wavefront>(context, photons.get(), guide, tiles, film)->run();
        const std::lock_guard lock(total_mutex);
        total += part;
    });
    total.cut_short = tiles.was_cut_short();
    return total;
}

/// Nothing if the pass was stopped while learning. Stages without a guide are joined, since the rays of a
/// pixel are coherent, unless photons divide them anyway.
std::optional<GuideTrainer::Stage> stage_from(const RenderContext& context, const Film& film,
                                              const Pass& pass, std::uint32_t first) {
    if (!has_work(context, film, {first, pass.end, pass.shard})) {
        return GuideTrainer::Stage{nullptr, pass.end};
    }
    std::optional<GuideTrainer::Stage> stage = context.guides->stage_of(context, first, pass.should_stop);
    while (stage && !stage->guide && !context.caustics && stage->end < pass.end) {
        std::optional<GuideTrainer::Stage> next =
            context.guides->stage_of(context, stage->end, pass.should_stop);
        if (next && next->guide) {
            break;
        }
        stage = std::move(next);
    }
    return stage;
}

/// Pauses wherever another guide or another set of photons starts.
RenderStatistics sweep_in_stages(const RenderContext& context, Film& film, const Pass& pass) {
    RenderStatistics total;
    for (Pass part = pass; part.first < pass.end && !total.cut_short; part.first = part.end) {
        const std::optional<GuideTrainer::Stage> stage = stage_from(context, film, pass, part.first);
        if (!stage) {
            total.cut_short = true;
            break;
        }
        const auto& [guide, end] = *stage;
        part.end = std::min(
            {context.caustics ? end_of_photon_set(context.settings, part.first) : end, end, pass.end});
        if (pass.progress) {
            part.progress = [&](double share) {
                pass.progress((part.first - pass.first + share * (part.end - part.first)) /
                              (pass.end - pass.first));
            };
        }
        const RenderStatistics work = sweep(context, film, part, guide.get());
        total += work;
        total.cut_short = work.cut_short;
    }
    return total;
}

}  // namespace

RenderStatistics trace_samples(const RenderContext& context, Film& film, const Pass& pass) {
    check_request(context.settings, film, pass);
    const Sweep sweep_film = [&](Film& target, const Pass& part) {
        return sweep_in_stages(context, target, part);
    };
    return context.settings.noise ? sample_adaptively(context.settings, film, pass, sweep_film)
                                  : sweep_film(film, pass);
}

}  // namespace raykiln
