#include "render_job.h"

#include <fmt/format.h>

#include <cassert>
#include <stdexcept>
#include <utility>

#include "raykiln/engine/internal/sample_counts.h"
#include "raykiln/renderer/denoise.h"
#include "raykiln/scene/internal/aov_names.h"
#include "raykiln/scene/internal/limits.h"
#include "render_options.h"
#include "sample_plan.h"

namespace raykiln {

RenderJob::RenderJob(OwnedScene& scene, const RenderOptions& options, const JobCallbacks& callbacks,
                     BatchPicture batch)
    : scene_(scene), options_(options), callbacks_(callbacks), batch_(std::move(batch)) {
    measured_ = batch_.measured;
}

void RenderJob::begin() {
    check_render_options(options_);
    open_outputs();
    // To look into an old output may load the image libraries, which is not the job's time.
    stopwatch_.lap();
    if (files_ && !batch_.is_one_of_many) {
        codecs_ = preload_image_codecs();
    }
    load();

    const UnmeteredView view =
        batch_.frame ? UnmeteredView{batch_.frame->view} : scene_.choose_view(options_.view);
    lighting_.emplace(scene_, options_, view, batch_.frame ? batch_.frame->lighting : nullptr);
    start_rendering(view.view);
    if (options_.resume && files_->holds_finished_pictures(options_.samples.value_or(0))) {
        return leave_finished_pictures();
    }
    plan_ = plan_samples(options_, scene_.scene().defaults, rendering_, warnings_);
    if (plan_.samples == plan_.samples_done && !rendering_.unfinished_at) {
        steps_.warn(warnings_, scene_.file());
        has_finished_render_ = true;
    } else if (is_stopped()) {
        rendering_.unfinished_at = plan_.samples_done;
        result_.outcome = JobOutcome::stopped;
    } else {
        renderer_ = prepare();
    }
}

void RenderJob::sample() {
    if (renderer_) {
        stopwatch_.lap();
        take_samples(*renderer_, plan_);
    }
}

JobResult RenderJob::finish() {
    stopwatch_.lap();
    if (has_finished_render_) {
        write_from_finished_render();
    } else if (renderer_) {
        renderer_.reset();
        steps_.enter(JobPhase::writing);
        if (measured_.work.samples > 0 || result_.outcome != JobOutcome::stopped) {
            denoise_and_save();
        }
        measured_.write_seconds = stopwatch_.lap();
        warn_of_bad_samples(measured_.work);
        warn_of_black_picture();
    }
    return std::move(result_);
}

void RenderJob::open_outputs() {
    steps_.enter(JobPhase::checking_outputs);
    if (!options_.output.files.empty()) {
        files_.emplace(options_.output.files, steps_.picture_style(), options_.output.layers);
        files_->refuse_to_replace({&scene_.file(), 1});  // The files that it names follow once it is read.
    }
    steps_.enter(JobPhase::loading);
    if (files_ && options_.shard != Shard{} && !has_exr_output()) {
        throw std::invalid_argument(steps_.option("shard") +
                                    " needs an .exr output, which is what a merge reads");
    }
    if (files_ && !options_.resume && !options_.output.force) {
        files_->refuse_to_lose_work(options_.shard);
    }
    if (denoises()) {
        check_denoiser();
    }
}

void RenderJob::load() {
    warnings_ = scene_.load_warnings();
    if (files_) {
        files_->refuse_to_replace(scene_.scene().files);
    }
    AovSet dropped = options_.settings.aovs;
    for (const LayerFile& layer : options_.output.layers) {
        dropped.remove(layer.aov);
    }
    if (files_ && !dropped.empty() && !has_exr_output()) {
        warnings_.add(fmt::format("the layers of {} are dropped, because no output is an .exr: {}",
                                  steps_.option("aov"), to_string(dropped)));
    }
    measured_.load_seconds += stopwatch_.lap();
    steps_.enter(JobPhase::preparing);
}

RenderSettings RenderJob::settings_for(const View& view) const {
    RenderSettings settings = with_view(options_.settings, view);
    if (options_.output.denoise) {
        for (const Aov feature : denoising_guides) {
            settings.aovs.add(feature);
        }
    }
    for (const LayerFile& layer : options_.output.layers) {
        settings.aovs.add(layer.aov);
    }
    const RenderDefaults& defaults = scene_.scene().defaults;
    settings.max_depth = settings.max_depth ? settings.max_depth : defaults.max_depth;
    settings.clamp = settings.clamp ? settings.clamp : defaults.clamp;
    if (has_unlit_colors(scene_.scene())) {
        settings.aovs.add(Aov::unlit);
    }
    return settings;
}

/// With an empty film or, for a resume, the checkpoint of it.
void RenderJob::start_rendering(const View& view) {
    const PixelWindow window = choose_window(scene_, options_, view);
    rendering_.settings = settings_for(view);
    rendering_.shard = options_.shard;
    if (!batch_.frame) {
        scene_.expect_samples(samples_ahead(options_, scene_.scene().defaults, window));
    }
    if (files_) {
        RenderOrigin origin = scene_.origin(options_);
        // A checkpoint must agree with the choice. Otherwise that can wait until the scene is prepared.
        origin.studio_lights = options_.resume && naming(scene_.file(), [&] {
                                   return lighting_->uses_studio(rendering_.settings);
                               });
        origin.fixed_studio = lighting_->has_fixed_studio();
        rendering_.origin = std::make_shared<const RenderOrigin>(std::move(origin));
    }
    if (std::optional<Rendering> stored =
            options_.resume ? files_->resume({rendering_, window}, warnings_) : std::nullopt) {
        rendering_ = std::move(*stored);
        result_.studio = studio_of(*rendering_.origin);
        lighting_->keep(*result_.studio);
        result_.checkpoint = files_->last_checkpoint();
        warn_of_missing_layers();
        if (callbacks_.resumed) {
            callbacks_.resumed(rendering_, result_.checkpoint);
        }
        return;
    }
    rendering_.film = Film(window, rendering_.settings.aovs);
    rendering_.settings.isa = accel::name(find_isa(rendering_.settings.isa));
}

/// A resumed render keeps its own layers. `all` stands for those that it was begun with.
void RenderJob::warn_of_missing_layers() {
    const AovSet& asked = options_.settings.aovs;
    if ((asked & rendering_.settings.aovs) != asked && asked != parse_aovs("all")) {
        warnings_.add(fmt::format("{}: begun with only the layers {}, and a resume cannot add others",
                                  result_.checkpoint.string(), to_string(rendering_.settings.aovs)));
    }
}

void RenderJob::leave_finished_pictures() {
    warnings_.add(
        fmt::format("{}: left as it is, because it is a finished picture, which can neither be continued "
                    "nor be compared with the scene. Leave out {} to render it again",
                    options_.output.files.front().string(), steps_.option("resume")),
        batch_.is_one_of_many ? 0 : 1);
    result_.outcome = JobOutcome::already_finished;
    steps_.warn(warnings_, scene_.file());
}

void RenderJob::write_from_finished_render() {
    steps_.enter(JobPhase::writing);
    if (denoises() && rendering_.denoised.empty()) {
        return denoise_and_save();
    }
    result_.outcome = JobOutcome::already_finished;
    steps_.record(batch_.is_one_of_many ? files_->save_missing_copies(rendering_)
                                        : files_->save_copies(rendering_));
}

/// Lights the scene, and then sets the exposure under those lights. A resumed render keeps its own.
Renderer RenderJob::prepare() {
    Renderer renderer = naming(scene_.file(), [&] {
        RenderSettings& settings = rendering_.settings;
        const PreparedScene& prepared = lighting_->light_scene(settings);
        record_studio(lighting_->studio());
        if (samples_done(rendering_) == 0) {
            settings.camera.exposure_stops = lighting_->exposure_stops();
        }
        return Renderer(prepared, settings, warnings_);
    });
    steps_.warn(warnings_, scene_.file());
    measured_.tree = renderer.tree_statistics();
    measured_.trees_built += scene_.trees_built() - trees_before_;
    measured_.prepare_seconds += stopwatch_.lap();
    return renderer;
}

void RenderJob::record_studio(StudioUse studio) {
    result_.studio = studio;
    if (rendering_.origin) {
        RenderOrigin origin = *rendering_.origin;
        origin.studio_lights = studio != StudioUse::none;
        origin.fill_lamps = studio == StudioUse::with_fill_lamps;
        rendering_.origin = std::make_shared<const RenderOrigin>(std::move(origin));
    }
}

/// Carries out the plan, with checkpoints. Then the rendering says how far it came.
void RenderJob::take_samples(const Renderer& renderer, RenderPlan plan) {
    steps_.enter(JobPhase::sampling);
    rendering_.denoised.clear();
    rendering_.denoised_alpha.clear();
    rendering_.samples = plan.samples;
    const auto record = [this, seconds_before = rendering_.render_seconds](const RenderProgress& progress) {
        rendering_.render_seconds = seconds_before + progress.seconds;
        rendering_.unfinished_at =
            progress.samples < rendering_.samples ? std::optional(progress.samples) : std::nullopt;
    };
    plan.progress = callbacks_.progress;
    plan.is_interrupted = [this] { return is_stopped(); };
    if (options_.time_seconds) {
        // Each of many pictures gets the same time, also the first of its scene.
        plan.time_limit_seconds =
            *options_.time_seconds -
            (batch_.is_one_of_many ? 0 : measured_.load_seconds + measured_.prepare_seconds);
    }
    if (files_) {
        plan.checkpoint = [&](const RenderProgress& progress) {
            record(progress);
            save();
            if (options_.output.strict) {
                warn_of_bad_samples(progress.work);
            }
        };
    }
    const RenderProgress progress = render_progressively(renderer, rendering_.film, plan);

    assert(plan.samples_done <= progress.samples && progress.samples <= plan.samples);
    if (progress.samples < plan.samples) {
        result_.outcome = is_stopped() ? JobOutcome::stopped : JobOutcome::out_of_time;
    }
    const bool only_time_was_asked = !options_.samples && plan.samples == max_samples;
    if (only_time_was_asked && result_.outcome == JobOutcome::out_of_time) {
        rendering_.samples = progress.samples;
    }
    record(progress);
    measured_.work = progress.work;
    measured_.render_seconds = stopwatch_.lap();
}

/// One yes is enough.
bool RenderJob::is_stopped() { return has_stopped_ = has_stopped_ || steps_.should_stop(); }

void RenderJob::denoise_and_save() {
    // A finished picture's checkpoint is removed, so it counts as unfinished until it is denoised.
    const auto keep_checkpoint = [this] {
        if (!has_exr_output()) {
            rendering_.unfinished_at = samples_done(rendering_);
        }
    };
    if (denoises() && is_stopped()) {
        result_.outcome = JobOutcome::stopped;
        keep_checkpoint();
    } else if (denoises()) {
        try {
            steps_.denoise_result(files_ ? options_.output.files.front() : scene_.file());
        } catch (const std::exception&) {
            keep_checkpoint();
            save();  // The samples outlive a lack of memory.
            throw;
        }
    }
    save();
}

void RenderJob::save() {
    if (!files_) {
        return;
    }
    try {
        const bool at_time_limit = result_.outcome == JobOutcome::out_of_time;
        steps_.record(at_time_limit ? files_->save_at_time_limit(rendering_) : files_->save(rendering_));
    } catch (const Error& error) {
        if (std::error_code absent; std::filesystem::exists(files_->last_checkpoint(), absent)) {
            throw SaveError(error.what(), files_->last_checkpoint());
        }
        throw;
    }
    result_.checkpoint = files_->last_checkpoint();
}

// A strict job ends at these warnings, so they come after the samples are saved.
void RenderJob::warn_of_bad_samples(const RenderStatistics& work) {
    Warnings warnings;
    warnings.add(about_scene("a sample that was not finite was taken as black"), work.bad_samples);
    steps_.warn(warnings, scene_.file());
}

void RenderJob::warn_of_black_picture() {
    if (lighting_->explains_black(rendering_)) {
        Warnings warnings;
        warnings.add(
            about_scene("the picture is black, because the view is closed off from the scene's lights; " +
                        steps_.option("studio") + " on adds lamps inside"));
        steps_.warn(warnings, scene_.file());
    }
}

std::string RenderJob::about_scene(const std::string& text) const {
    return scene_.file().empty() ? text : scene_.file().string() + ": " + text;
}

}  // namespace raykiln
