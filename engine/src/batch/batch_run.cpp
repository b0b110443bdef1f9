#include "batch/batch_run.h"

#include <tbb/parallel_pipeline.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <stdexcept>
#include <utility>

#include "batch/batch_report.h"
#include "batch/output_checks.h"
#include "batch/sequence.h"
#include "render_job.h"
#include "stopwatch.h"

namespace raykiln {
namespace {

/// One is prepared, one sampled and one written. Small pictures are sampled so quickly on many cores that
/// more must be written at once.
constexpr std::size_t least_pictures_under_way = 3;
constexpr std::size_t threads_for_a_writer = 8;
constexpr std::size_t small_picture_pixels = 1U << 20U;

/// A scene, for as long as any of its pictures is under way.
struct SceneRun {
    std::shared_ptr<OwnedScene> scene;
    std::optional<Sequence> sequence{};
    std::atomic<bool> has_failed = false;
    bool is_failure_told = false;
    std::set<std::string> warnings{};
};

struct Picture {
    /// Among those of the plan.
    std::size_t number = 0;
    std::shared_ptr<SceneRun> run{};
    RenderOptions options{};
    JobCallbacks callbacks{};
    std::unique_ptr<RenderJob> job{};
    /// The time that its scene took before the job began.
    JobMeasurements shared{};
    std::optional<JobResult> result{};
    std::exception_ptr failure{};
    std::string error{};
};

class BatchRun {
public:
    BatchRun(const BatchPlan& plan, const BatchCallbacks& callbacks) : plan_(plan), callbacks_(callbacks) {}

    BatchResult run() {
        enter(JobPhase::checking_outputs);
        JobSteps(plan_.options().render.output, callbacks_.job).warn(plan_.scenes().warnings, {});
        report_.emplace(plan_);
        enter(JobPhase::loading);
        check_outputs(plan_);
        result_.pictures = plan_.pictures().size();
        if (plan_.has_many_pictures()) {
            const std::future<void> codecs = preload_image_codecs();
            run_pipeline();
        } else if (const std::shared_ptr<Picture> picture = begin_next()) {
            sample(*picture);
            finish(*picture);
            deliver(*picture);
        }
        if (!plan_.options().report.empty()) {
            enter(JobPhase::writing);
            report_->write();
        }
        if (only_failure_) {
            std::rethrow_exception(only_failure_);
        }
        return result_;
    }

private:
    /// Each stage is isolated, so that a thread which waits within one picture does not take up another.
    void run_pipeline() {
        using Item = std::shared_ptr<Picture>;
        const auto stage = [this](void (BatchRun::*step)(Picture&)) {
            return [this, step](Item picture) {
                tbb::this_task_arena::isolate([&] { (this->*step)(*picture); });
                return picture;
            };
        };
        const auto first = [this](tbb::flow_control& flow) {
            Item picture = tbb::this_task_arena::isolate([this] { return begin_next(); });
            if (!picture) {
                flow.stop();
            }
            return picture;
        };
        using enum tbb::filter_mode;
        tbb::parallel_pipeline(pictures_under_way(),
                               tbb::make_filter<void, Item>(serial_in_order, first) &
                                   tbb::make_filter<Item, Item>(serial_in_order, stage(&BatchRun::sample)) &
                                   tbb::make_filter<Item, Item>(parallel, stage(&BatchRun::finish)) &
                                   tbb::make_filter<Item, void>(
                                       serial_in_order, [this](const Item& picture) { deliver(*picture); }));
    }

    [[nodiscard]] std::size_t pictures_under_way() const {
        if (plan_.animation() != nullptr) {
            return 1;  // Each frame changes the meshes that the last one read.
        }
        const std::optional<V2i>& size = plan_.options().render.view.size;
        const bool are_small = size && PixelWindow{0, 0, size->x, size->y}.area() <= small_picture_pixels;
        const auto threads = static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
        return least_pictures_under_way +
               (are_small ? std::min<std::size_t>(threads / threads_for_a_writer, plan_.frame_count() - 1)
                          : 0);
    }

    std::shared_ptr<Picture> begin_next() {
        const std::vector<PicturePlace>& places = plan_.pictures();
        if (next_ == places.size() || (next_ > 0 && should_stop())) {
            return nullptr;
        }
        const PicturePlace& place = places[next_];
        if (next_ == 0 || places[next_ - 1].scene != place.scene) {
            current_ = std::make_shared<SceneRun>();
            current_->scene = plan_.scenes().open(plan_.scenes().found[place.scene]);
        }
        auto picture = std::make_shared<Picture>(Picture{next_++, current_, plan_.options_for(place)});
        picture->options.output.threads.reset();
        picture->callbacks = callbacks_for(*picture);
        attempt(*picture, [&] { begin(*picture); });
        return picture;
    }

    void begin(Picture& picture) {
        const PicturePlace& place = plan_.pictures()[picture.number];
        SceneRun& run = *picture.run;
        const bool is_described = !plan_.description_of(place.scene).empty();
        const bool is_first = !run.sequence;
        if (plan_.has_many_pictures() && !(is_first && is_described) &&
            holds_finished_pictures(picture.options)) {
            picture.result = {.outcome = JobOutcome::already_finished};
            picture.result->rendering.samples =
                work_stored_in(picture.options.output.files.front()).samples.value_or(0);
            return;
        }
        const bool is_reported = !plan_.options().report.empty();
        if (is_first &&
            (plan_.has_many_pictures() || is_described || plan_.has_png_of(Aov::depth) || is_reported)) {
            Stopwatch stopwatch;
            report_->refuse_to_replace(run.scene->scene().files);
            picture.shared.load_seconds = stopwatch.lap();
            run.sequence.emplace(*run.scene, plan_, place.scene);
            picture.shared.prepare_seconds = stopwatch.lap();
            picture.shared.trees_built = run.scene->trees_built();
        }
        for (LayerFile& layer : picture.options.output.layers) {
            layer.depth_unit = run.sequence ? run.sequence->depth_unit() : layer.depth_unit;
        }
        plan_.make_folders(place);
        picture.job = std::make_unique<RenderJob>(
            *run.scene, picture.options, picture.callbacks,
            BatchPicture{plan_.has_many_pictures(),
                         run.sequence ? run.sequence->frame(place.frame) : std::nullopt, picture.shared});
        picture.job->begin();
        if (is_first && is_described) {
            enter(JobPhase::checking_outputs);
            run.sequence->write_description();
        }
    }

    /// It needs no scene, so a resume passes quickly over what is done.
    static bool holds_finished_pictures(const RenderOptions& options) {
        const OutputOptions& output = options.output;
        // Any other picture may be one of the scene's textures.
        const auto is_ours = [](const std::filesystem::path& path) {
            return work_stored_in(path).samples.has_value();
        };
        return options.resume && std::ranges::all_of(paths_of(output), is_ours) &&
               RenderFiles(output.files, {}, output.layers)
                   .holds_finished_pictures(options.samples.value_or(0));
    }

    void sample(Picture& picture) {
        if (picture.job) {
            attempt(picture, [&] { picture.job->sample(); });
        }
        if (plan_.has_many_pictures()) {
            tell_progress(picture.number, 1);
        }
    }

    /// Samples that have been taken are saved, even if an earlier picture of the scene has failed since.
    void finish(Picture& picture) {
        if (picture.job) {
            attempt(
                picture, [&] { picture.result = picture.job->finish(); }, true);
            picture.job.reset();
        }
    }

    void deliver(Picture& picture) {
        const std::scoped_lock lock(caller_mutex_);
        const PicturePlace& place = plan_.pictures()[picture.number];
        SceneRun& run = *picture.run;
        if (picture.result) {
            const JobOutcome outcome = picture.result->outcome;
            result_.already_finished += outcome == JobOutcome::already_finished ? 1 : 0;
            result_.finished +=
                outcome != JobOutcome::stopped && !picture.result->rendering.unfinished_at ? 1 : 0;
            const std::vector<LayerFile>& layers = picture.options.output.layers;
            report_->add(place, *picture.result, layers.empty() ? std::nullopt : layers.front().depth_unit);
            if (callbacks_.picture) {
                callbacks_.picture(std::move(*picture.result));
            }
        } else if (picture.failure && !std::exchange(run.is_failure_told, true)) {
            ++result_.failed_scenes;
            report_->add_failure(place, picture.error, {run.warnings.begin(), run.warnings.end()});
            if (!plan_.scenes().are_many) {
                only_failure_ = picture.failure;
            } else if (callbacks_.failure) {
                callbacks_.failure(picture.failure);
            }
        }
    }

    /// A failure ends the scene, but not the job.
    template <class Step>
    void attempt(Picture& picture, const Step& step, bool outlasts_others = false) {
        const auto fail = [&](const std::string& message, bool names_file) {
            picture.error = names_file ? message : picture.run->scene->file().string() + ": " + message;
            picture.failure = names_file || !plan_.scenes().are_many
                                  ? std::current_exception()
                                  : std::make_exception_ptr(Error(picture.error));
            picture.run->has_failed = true;
            picture.job.reset();
        };
        try {
            if (outlasts_others || !picture.run->has_failed) {
                step();
            } else {
                picture.job.reset();
            }
        } catch (const Error& error) {
            fail(error.what(), true);
        } catch (const std::invalid_argument& error) {
            fail(error.what(), false);
        } catch (const std::filesystem::filesystem_error& error) {
            fail(error.what(), false);
        } catch (const std::bad_alloc&) {
            fail("out of memory", false);
        }
    }

    JobCallbacks callbacks_for(const Picture& picture) {
        const JobCallbacks& own = callbacks_.job;
        JobCallbacks callbacks{.should_stop = [this] { return should_stop(); },
                               .phase = [this](JobPhase phase) { enter(phase); }};
        if (own.progress) {
            callbacks.progress = [this, number = picture.number](double share) {
                tell_progress(number, share);
            };
        }
        if (own.warning) {
            callbacks.warning = [this, &run = *picture.run](const std::string& line) {
                const std::scoped_lock lock(caller_mutex_);
                if (run.warnings.insert(line).second) {
                    callbacks_.job.warning(line);
                }
            };
        }
        if (own.resumed) {
            callbacks.resumed = [this](const Rendering& stored, const std::filesystem::path& file) {
                const std::scoped_lock lock(caller_mutex_);
                callbacks_.job.resumed(stored, file);
            };
        }
        return callbacks;
    }

    void tell_progress(std::size_t picture, double share) {
        const std::scoped_lock lock(caller_mutex_);
        if (callbacks_.job.progress) {
            callbacks_.job.progress((static_cast<double>(picture) + share) /
                                    static_cast<double>(result_.pictures));
        }
    }

    void enter(JobPhase phase) {
        const std::scoped_lock lock(caller_mutex_);
        // The samples or the files of an earlier picture may be under way, whatever a later one does.
        if (callbacks_.job.phase && !are_phases_over_) {
            are_phases_over_ = plan_.has_many_pictures() && phase >= JobPhase::sampling;
            callbacks_.job.phase(are_phases_over_ ? JobPhase::sampling : phase);
        }
    }

    bool should_stop() {
        const std::scoped_lock lock(caller_mutex_);
        result_.is_stopped =
            result_.is_stopped || (callbacks_.job.should_stop && callbacks_.job.should_stop());
        return result_.is_stopped;
    }

    const BatchPlan& plan_;
    const BatchCallbacks& callbacks_;
    std::optional<BatchReport> report_;
    BatchResult result_;
    std::exception_ptr only_failure_;

    /// These two belong to the first stage.
    std::size_t next_ = 0;
    std::shared_ptr<SceneRun> current_;

    std::mutex caller_mutex_;
    bool are_phases_over_ = false;
};

}  // namespace

BatchResult run_batch(const BatchPlan& plan, const BatchCallbacks& callbacks) {
    BatchResult result;
    run_on_threads(plan.options().render.output.threads, [&] { result = BatchRun(plan, callbacks).run(); });
    return result;
}

}  // namespace raykiln
