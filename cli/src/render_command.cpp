#include <fmt/format.h>
#include <sys/resource.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <chrono>
#include <utility>

#include "commands.h"
#include "progress_bar.h"
#include "raykiln/io/image_file.h"
#include "raykiln/io/scene_file.h"
#include "raykiln/renderer/renderer.h"
#include "raykiln/renderer/studio.h"
#include "signals.h"

namespace raykiln::cli {
namespace {

/// A film of 8 GiB, and twice a 16K image.
constexpr std::size_t max_film_pixels = 1U << 28U;

class Stopwatch {
public:
    /// The seconds since the last lap, or the start.
    double lap() {
        const auto now = std::chrono::steady_clock::now();
        return std::chrono::duration<double>(now - std::exchange(last_, now)).count();
    }

private:
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

/// What `--stats` prints.
struct Measurements {
    double load_seconds = 0;
    double prepare_seconds = 0;
    double render_seconds = 0;
    double write_seconds = 0;
    RenderStatistics work{};
    accel::Statistics tree{};
};

void refuse_to_overwrite(const std::filesystem::path& input, const RenderCommand& command) {
    for (const std::filesystem::path& output : command.outputs) {
        if (std::error_code absent; std::filesystem::equivalent(input, output, absent)) {
            throw Error(fmt::format("{}: will not overwrite the input {}", output.string(), input.string()));
        }
    }
}

void check_outputs(const RenderCommand& command) {
    refuse_to_overwrite(command.scene, command);
    const DeferredSignals deferred;
    for (const std::filesystem::path& output : command.outputs) {
        check_image_output(output);
    }
}

Scene load_scene(const RenderCommand& command, Warnings& warnings) {
    Scene scene = read_scene(command.scene, warnings, command.reading);
    for (const Texture& texture : scene.textures) {
        if (const auto* file = std::get_if<ImageTexture>(&texture)) {
            refuse_to_overwrite(command.scene.parent_path() / file->path, command);
        }
    }
    if (command.environment) {
        refuse_to_overwrite(*command.environment, command);
        set_environment(scene, read_environment(*command.environment, warnings),
                        command.view.up_axis.value_or(scene.up_axis));
    }
    return scene;
}

/// The renderer layer never sees a file, so its errors get the file's name here.
template <class Step>
auto naming_the_scene(const RenderCommand& command, const Step& step) {
    try {
        return step();
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", command.scene.string(), error.what()));
    }
}

RenderSettings choose_settings(const RenderCommand& command, const Scene& scene) {
    try {
        const View view = naming_the_scene(command, [&] { return choose_view(scene, command.view); });
        RenderSettings settings = command.settings;
        settings.camera = view.camera;
        settings.size = view.size;
        return settings;
    } catch (const std::invalid_argument& error) {
        throw UsageError(error.what());
    }
}

PixelWindow choose_window(const RenderCommand& command, const V2i& size) {
    if (size.y > max_image_side) {
        throw Error(
            fmt::format("{}: the camera's shape makes the image higher than the limit of {}; give --size",
                        command.scene.string(), max_image_side));
    }
    const PixelWindow window = command.crop.value_or(PixelWindow{0, 0, size.x, size.y});
    if (window.x1 > size.x || window.y1 > size.y) {
        throw UsageError(fmt::format("--crop ends at {},{}, outside the {}x{} image", window.x1, window.y1,
                                     size.x, size.y));
    }
    if (window.area() > max_film_pixels) {
        throw UsageError(fmt::format("{}x{} is over the limit of {} pixels at once; render parts with --crop",
                                     window.width(), window.height(), max_film_pixels));
    }
    return window;
}

RenderStatistics take_samples(const Renderer& renderer, Film& film, const RenderCommand& command,
                              const Console& console) {
    if (command.quiet || !console.err_is_terminal) {
        return renderer.add_samples(film, 0, command.samples);
    }
    ProgressBar bar(console.err);
    return renderer.add_samples(film, 0, command.samples, [&](double share) { bar.update(share); });
}

void warn_of_bad_samples(const RenderStatistics& work, const RenderCommand& command, const Console& console) {
    Warnings warnings;
    warnings.add(command.scene.string() + ": a sample that was not finite was taken as black",
                 work.bad_samples);
    console.warn(warnings, command.scene, command.strict);
}

/// Tries every output even if one fails, so that the render is not lost with it.
void write_outputs(const Rendering& rendering, const RenderCommand& command, const Console& console) {
    std::vector<std::string> failures;
    const DeferredSignals deferred;
    for (const std::filesystem::path& output : command.outputs) {
        try {
            write_image(rendering, output, command.exposure_stops);
            if (!command.quiet) {
                const PixelWindow& window = rendering.film.window();
                console.err << fmt::format("Wrote {}: {}x{}, {} spp, rendered in {:.1f} s\n", output.string(),
                                           window.width(), window.height(), rendering.samples,
                                           rendering.render_seconds);
            }
        } catch (const Error& error) {
            failures.emplace_back(error.what());
        }
    }
    if (!failures.empty()) {
        throw Error(fmt::format("{}", fmt::join(failures, "; ")));
    }
}

Measurements render_scene(const RenderCommand& command, const Console& console) {
    Measurements measured;
    Stopwatch stopwatch;
    Warnings warnings;
    Scene scene = load_scene(command, warnings);
    measured.load_seconds = stopwatch.lap();

    const RenderSettings settings = choose_settings(command, scene);
    Rendering rendering{.film = Film(choose_window(command, settings.size), settings.aovs),
                        .settings = settings,
                        .samples = command.samples};
    const Renderer renderer = naming_the_scene(command, [&] {
        if (command.studio ? *command.studio : !has_lighting(scene)) {
            add_studio_lights(scene, settings.camera);
        }
        return Renderer(scene, settings, warnings);
    });
    console.warn(warnings, command.scene, command.strict);
    measured.tree = renderer.tree_statistics();
    measured.prepare_seconds = stopwatch.lap();

    measured.work = take_samples(renderer, rendering.film, command, console);
    measured.render_seconds = rendering.render_seconds = stopwatch.lap();
    warn_of_bad_samples(measured.work, command, console);

    write_outputs(rendering, command, console);
    measured.write_seconds = stopwatch.lap();
    return measured;
}

void print_measurements(const Measurements& measured, int threads, std::string_view isa, std::ostream& out) {
    const auto row = [&](std::string_view label, const std::string& value) {
        out << fmt::format("{:<17}{}\n", label, value);
    };
    constexpr double million = 1e6;
    const auto rays = static_cast<double>(measured.work.path_rays + measured.work.shadow_rays);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);

    row("threads", fmt::to_string(threads));
    row("instruction set", std::string(isa));
    row("load", fmt::format("{:.3f} s", measured.load_seconds));
    row("prepare", fmt::format("{:.3f} s", measured.prepare_seconds));
    row("render", fmt::format("{:.3f} s", measured.render_seconds));
    row("write", fmt::format("{:.3f} s", measured.write_seconds));
    row("samples", fmt::to_string(measured.work.samples));
    row("path rays", fmt::to_string(measured.work.path_rays));
    row("shadow rays", fmt::to_string(measured.work.shadow_rays));
    row("rays per second", fmt::format("{:.2f} million", rays / measured.render_seconds / million));
    row("peak memory", fmt::format("{:.0f} MB", static_cast<double>(usage.ru_maxrss) * 1024 / million));
    row("tree triangles", fmt::to_string(measured.tree.triangles));
    row("tree instances", fmt::to_string(measured.tree.instances));
    row("tree nodes", fmt::to_string(measured.tree.nodes));
    row("tree leaves", fmt::to_string(measured.tree.leaves));
    row("tree depth", fmt::to_string(measured.tree.depth));
    row("tree SAH cost", fmt::format("{:.2f}", measured.tree.sah_cost));
    row("tree bytes", fmt::to_string(measured.tree.bytes));
}

}  // namespace

ExitCode run(const RenderCommand& command, const Console& console) {
    check_outputs(command);

    // An arena alone gets no more threads than there are cores.
    const int threads = command.threads.value_or(tbb::info::default_concurrency());
    const tbb::global_control pool(tbb::global_control::max_allowed_parallelism, threads);
    const Measurements measured =
        tbb::task_arena(threads).execute([&] { return render_scene(command, console); });

    if (command.stats) {
        print_measurements(measured, threads, command.settings.isa, console.out);
    }
    return ExitCode::done;
}

}  // namespace raykiln::cli
