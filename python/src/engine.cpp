#include "raykiln/engine/engine.h"

#include <nanobind/stl/vector.h>

#include <algorithm>
#include <mutex>
#include <sstream>

#include "advice.h"
#include "edited_scene.h"
#include "long_work.h"
#include "measurements.h"
#include "options.h"
#include "picture.h"
#include "raykiln/io/internal/messages.h"
#include "raykiln/scene/internal/origin.h"

namespace raykiln::python {
namespace {

/// An engine that follows a scene of Python's, and the options that stage it, from one job to the next.
class FollowingEngine {
public:
    BatchResult render(SceneSnapshot snapshot, const cli::RenderCommand& command,
                       const BatchCallbacks& callbacks) {
        const std::scoped_lock lock(mutex_);
        const LoadOptions& now = command.loading;
        std::error_code absent;
        const auto written = std::filesystem::last_write_time(now.environment.value_or(""), absent);
        if (snapshot.revision != revision_ || written != environment_written_ || now.stage != staged_.stage ||
            now.environment != staged_.environment || now.up_axis != staged_.up_axis) {
            Scene scene = *snapshot.scene;
            drop_negligible_remainders(scene);  // As for a file, so that a saved copy gives the same pixels.
            engine_.set_scene(std::move(scene), now);
        }
        revision_ = snapshot.revision;
        staged_ = now;
        environment_written_ = written;
        snapshot.scene.reset();  // Or the next edit would copy it.
        return engine_.render_batch(command.batch, callbacks);
    }

private:
    std::mutex mutex_;
    Engine engine_{Scene{}};
    std::uint64_t revision_ = 0;
    LoadOptions staged_;
    std::filesystem::file_time_type environment_written_;
};

/// A job that was interrupted may outlive the engine's object in Python.
struct SharedEngine {
    std::shared_ptr<FollowingEngine> engine = std::make_shared<FollowingEngine>();
};

/// Turns what a job tells into calls of Python.
class JobReporter {
public:
    JobReporter(BackgroundWork& work, const cli::RenderCommand& command,
                std::vector<std::filesystem::path> inputs, nb::handle on_image)
        : work_(work), command_(command), inputs_(std::move(inputs)), on_image_(on_image) {
        inputs_.push_back(command.loading.environment.value_or(""));
    }

    [[nodiscard]] BatchCallbacks callbacks() {
        return {.job = {.progress = [this](double share) { work_.set_share(share); },
                        .should_stop = [this] { return work_.is_stopped(); },
                        .phase = [this](JobPhase phase) { enter(phase); },
                        .warning = [this](const std::string& line) { work_.post([line] { warn(line); }); }},
                .picture = [this](JobResult result) { deliver(std::move(result)); },
                .failure = [this](const std::exception_ptr& failure) { note(failure); }};
    }

    /// Throws where the program would end with a failure.
    void conclude() const {
        if (!failures_.empty()) {
            throw DetailedError(std::to_string(failures_.size()) + " of the scenes could not be rendered",
                                failures_);
        }
        if (command_.require_samples && is_any_unfinished_) {
            throw Error("the option time ended a render short of its samples");
        }
        work_.set_share(1);
    }

private:
    void enter(JobPhase phase) {
        if (phase >= JobPhase::sampling && !command_.batch.render.output.files.empty()) {
            work_.must_be_awaited();
        }
    }

    /// A resume that finds a finished PNG or JPEG has no film to give.
    void deliver(JobResult result) {
        const auto has_samples = [](const FilmPixel& pixel) { return pixel.count > 0; };
        if (result.outcome == JobOutcome::already_finished &&
            std::ranges::none_of(result.rendering.film.pixels(), has_samples)) {
            return;
        }
        is_any_unfinished_ = is_any_unfinished_ || result.rendering.unfinished_at;
        const OutputOptions& output = command_.batch.render.output;
        if (command_.stats) {
            std::ostringstream text;
            cli::print_measurements(result, output.threads, text);
            work_.post([text = text.str()] { nb::print(text.c_str(), nb::str("")); });
        }
        const Picture picture{std::make_shared<const Rendering>(std::move(result.rendering)),
                              {output.exposure_stops, output.tone_map},
                              inputs_};
        work_.post([picture, on_image = on_image_] { on_image(picture); });
    }

    void note(const std::exception_ptr& failure) {
        try {
            std::rethrow_exception(failure);
        } catch (const std::exception& error) {
            failures_.emplace_back(error.what());
        }
    }

    BackgroundWork& work_;
    const cli::RenderCommand& command_;
    std::vector<std::filesystem::path> inputs_;
    nb::handle on_image_;
    std::vector<std::string> failures_;
    bool is_any_unfinished_ = false;
};

/// `job` takes the callbacks.
template <class Job>
void run_job(const cli::RenderCommand& command, const std::vector<std::filesystem::path>& inputs,
             nb::handle progress, nb::handle on_image, Job job) {
    BackgroundWork::run(
        [=, job = std::move(job)](BackgroundWork& work) mutable {
            JobReporter reporter(work, command, inputs, on_image);
            cli::advising(command.batch.render.resume ? use_force : resume_or_force,
                          [&] { job(reporter.callbacks()); });
            reporter.conclude();
        },
        progress);
}

void render_scene(const SharedEngine& shared, const EditedScene& edited, const std::vector<nb::bytes>& words,
                  nb::handle progress, nb::handle on_image) {
    const cli::RenderCommand command = parse_options(words);
    run_job(command, edited.scene().files, progress, on_image,
            [engine = shared.engine, snapshot = edited.snapshot(),
             command](const BatchCallbacks& callbacks) mutable {
                engine->render(std::move(snapshot), command, callbacks);
            });
}

/// Returns whether the job is one of many pictures.
bool render_files(const std::vector<nb::bytes>& words, nb::handle progress, nb::handle on_image) {
    const cli::RenderCommand command = parse_options(words);
    run_job(command, command.scenes, progress, on_image, [command](const BatchCallbacks& callbacks) {
        render_batch(command.scenes, command.loading, command.batch, callbacks);
    });
    return has_many_pictures(command.scenes, command.batch);
}

}  // namespace

void bind_engine(nb::module_& module) {
    nb::class_<SharedEngine>(module, "Engine")
        .def(nb::init<>())
        .def("render", render_scene, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
    module.def("render_files", render_files, nb::arg(), nb::arg().none(), nb::arg());
    module.def("check_options", [](const std::vector<nb::bytes>& words) { parse_options(words); });
}

}  // namespace raykiln::python
