#include <fmt/format.h>

#include <memory>
#include <utility>

#include "commands.h"
#include "measurements.h"
#include "outputs.h"
#include "raykiln/accel/isa.h"
#include "raykiln/io/internal/input_guard.h"
#include "raykiln/renderer/denoise.h"
#include "raykiln/renderer/internal/view_chooser.h"
#include "raykiln/renderer/renderer.h"
#include "raykiln/renderer/studio.h"
#include "sample_counts.h"
#include "sampling.h"
#include "scene_loading.h"
#include "signals.h"
#include "threads.h"

namespace raykiln::cli {
namespace {

/// A shard only records the guides, for its merge.
bool denoises(const RenderCommand& command) { return command.denoise && command.shard == Shard{}; }

RenderFiles check_outputs(const RenderCommand& command) {
    RenderFiles files = open_outputs(command.outputs, command.exposure_stops);
    files.refuse_to_replace({&command.scene, 1});  // The files that it names follow once it is read.
    if (command.shard != Shard{} && !files.has_exr_output()) {
        throw UsageError("--shard needs an .exr output, which is what render merge reads");
    }
    if (!command.resume && !command.force) {
        advising(resume_or_force, [&] { files.refuse_to_lose_work(command.shard); });
    }
    return files;
}

RenderSettings choose_settings(const RenderCommand& command, const View& view) {
    RenderSettings settings = command.settings;
    settings.camera = view.camera;
    settings.size = view.size;
    if (command.denoise) {
        for (const Aov guide : denoising_guides) {
            settings.aovs.add(guide);
        }
    }
    return settings;
}

RenderOrigin choose_origin(const RenderCommand& command, const Scene& scene) {
    return {.version = RAYKILN_VERSION,
            .source = hash_source(command.scene, command.source_options),
            .content = hash_content(scene),
            .studio_lights = command.studio ? *command.studio
                                            : naming_the_scene(command, [&] { return !has_lighting(scene); }),
            .places = hash_places(scene.files)};
}

/// An empty film or, with `--resume`, the checkpoint of it.
Rendering start_rendering(const RenderCommand& command, const Scene& scene, const View& view,
                          RenderFiles& files, Warnings& warnings, const Console& console) {
    Rendering fresh{.film = Film({}),
                    .settings = choose_settings(command, view),
                    .shard = command.shard,
                    .origin = std::make_shared<const RenderOrigin>(choose_origin(command, scene))};
    const PixelWindow window = choose_window(command, fresh.settings.size);
    const auto resume = [&] { return files.resume({fresh, window}, warnings); };
    if (std::optional<Rendering> stored = command.resume ? advising(use_force, resume) : std::nullopt) {
        if (!command.quiet) {
            console.say(fmt::format("{} {} at {} spp", stored->unfinished_at ? "Resuming" : "Found",
                                    files.last_checkpoint().string(), samples_reached(*stored)));
        }
        return std::move(*stored);
    }
    fresh.film = Film(window, fresh.settings.aovs);
    if (fresh.settings.isa.empty()) {
        fresh.settings.isa = accel::name(accel::best_isa());
    }
    return fresh;
}

/// Lights the scene, and then sets the exposure under those lights. A resumed render keeps its own.
Renderer prepare(const Scene& scene, const UnmeteredView& chosen, Rendering& rendering, Warnings& warnings) {
    RenderSettings& settings = rendering.settings;
    PreparedScene prepared(scene, find_isa(settings.isa));
    if (rendering.origin->studio_lights) {
        prepared.set_studio(settings.camera);
    }
    if (chosen.metering_camera && samples_done(rendering) == 0) {
        settings.camera.exposure_stops = meter(prepared, *chosen.metering_camera);
    }
    return {prepared, settings, warnings};
}

void save_result(Rendering& rendering, RenderFiles& files, const RenderCommand& command,
                 const Console& console, bool at_time_limit = false) {
    // A finished picture's checkpoint is removed, so it counts as unfinished until it is denoised.
    const auto keep_checkpoint = [&] {
        if (!files.has_exr_output()) {
            rendering.unfinished_at = samples_done(rendering);
        }
    };
    const auto save = [&] {
        const SavedFiles saved = naming_the_last_checkpoint(files, command, [&] {
            return at_time_limit ? files.save_at_time_limit(rendering) : files.save(rendering);
        });
        say_saved(rendering, saved, command.quiet, console);
    };
    if (denoises(command) && signal_is_pending()) {
        keep_checkpoint();
    } else if (denoises(command)) {
        try {
            add_denoised(rendering, command.outputs.front());
        } catch (const std::exception&) {
            keep_checkpoint();
            save();  // The samples outlive a lack of memory.
            throw;
        }
    }
    save();
    if (rendering.unfinished_at && (!command.quiet || signal_is_pending())) {
        say_how_to_go_on(rendering, files, command, console);
    }
}

/// For a resume that found the render finished.
void save_copies(Rendering& rendering, RenderFiles& files, const RenderCommand& command,
                 const Console& console) {
    const DeferredSignals deferred;
    if (denoises(command) && rendering.denoised.empty()) {
        return save_result(rendering, files, command, console);
    }
    say_saved(rendering, files.save_copies(rendering), command.quiet, console);
    if (!command.quiet) {
        console.say("The render is finished. A higher --spp would continue it.");
    }
}

Measurements render_scene(const RenderCommand& command, RenderFiles& files, const Console& console) {
    Measurements measured;
    Stopwatch stopwatch;
    Warnings warnings;
    if (!command.settings.aovs.empty() && !files.has_exr_output()) {
        warnings.add("the layers of --aov are dropped, because no output is an .exr");
    }
    Scene scene = load_scene(command, warnings);
    files.refuse_to_replace(scene.files);
    measured.load_seconds = stopwatch.lap();

    const UnmeteredView chosen = view_of(command, scene);
    Rendering rendering = start_rendering(command, scene, chosen.view, files, warnings, console);
    measured.isa = rendering.settings.isa;
    if (command.resume && files.holds_finished_pictures(command.samples.value_or(0))) {
        warnings.add(command.outputs.front().string() +
                     ": left as it is, because it is a finished picture, which can neither be continued nor "
                     "be compared with the scene. Leave out --resume to render it again");
        console.warn(warnings, command.scene, command.strict);
        return measured;
    }
    RenderPlan plan = plan_samples(command, rendering, warnings);
    if (plan.samples == plan.samples_done && !rendering.unfinished_at) {
        console.warn(warnings, command.scene, command.strict);
        save_copies(rendering, files, command, console);
        return measured;
    }
    const Renderer renderer =
        naming_the_scene(command, [&] { return prepare(scene, chosen, rendering, warnings); });
    console.warn(warnings, command.scene, command.strict);
    measured.tree = renderer.tree_statistics();
    measured.prepare_seconds = stopwatch.lap();

    if (command.time_seconds) {
        plan.time_limit_seconds = *command.time_seconds - measured.load_seconds - measured.prepare_seconds;
    }
    const DeferredSignals deferred;
    const RenderProgress progress = take_samples(renderer, plan, rendering, files, command, console);
    measured.work = progress.work;
    measured.render_seconds = stopwatch.lap();

    const bool at_time_limit = progress.samples < plan.samples && !signal_is_pending();
    if (measured.work.samples > 0 || !signal_is_pending()) {
        save_result(rendering, files, command, console, at_time_limit);
    }
    measured.write_seconds = stopwatch.lap();
    warn_of_bad_samples(measured.work, command, console);
    if (command.require_samples && at_time_limit && rendering.unfinished_at) {
        throw Error(fmt::format("{}: --time ended the render at {} of {} samples; --resume continues it",
                                files.last_checkpoint().string(), progress.samples, plan.samples));
    }
    return measured;
}

}  // namespace

ExitCode run(const RenderCommand& command, const Console& console) {
    RenderFiles files = check_outputs(command);
    if (denoises(command)) {
        check_denoiser();
    }
    const int threads = thread_count(command.threads);
    const Measurements measured = run_on_threads(threads, [&] {
        const std::future<void> loading = preload_image_codecs();
        return render_scene(command, files, console);
    });

    if (command.stats) {
        print_measurements(measured, threads, console.out);
    }
    return ExitCode::done;
}

}  // namespace raykiln::cli
