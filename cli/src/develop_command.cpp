#include <fmt/core.h>

#include "commands.h"
#include "outputs.h"
#include "raykiln/renderer/denoise.h"
#include "signals.h"
#include "threads.h"

namespace raykiln::cli {
namespace {

/// An EXR output holds all that the input does, so it may be the input itself, finished or not.
void check_develop_outputs(const DevelopCommand& command) {
    for (const std::filesystem::path& output : command.outputs) {
        if (std::error_code absent;
            !command.force && !std::filesystem::equivalent(command.input, output, absent)) {
            refuse_to_lose_work({output}, "--force overwrites it");
        }
    }
}

void develop(const DevelopCommand& command, const Console& console) {
    const OutputClaims claims = claim_images(command.outputs);
    check_develop_outputs(command);
    if (command.denoise) {
        check_denoiser();
    }
    Rendering rendering = read_rendering(command.input);
    if (const Shard& shard = rendering.shard; shard != Shard{}) {
        throw Error(fmt::format("{}: holds only shard {}/{}; join the shards with render merge first",
                                command.input.string(), shard.index, shard.count));
    }
    Warnings warnings;
    if (rendering.unfinished_at) {
        warnings.add(fmt::format("{}: the render is unfinished, at {} samples", command.input.string(),
                                 *rendering.unfinished_at));
    }
    if (command.denoise) {
        warn_of_missing_guides(rendering, command.input, warnings);
    }
    console.warn(warnings, command.input, command.strict);
    if (command.denoise) {
        add_denoised(rendering, command.input);
    }

    const DeferredSignals deferred;
    for (const std::filesystem::path& output : command.outputs) {
        write_image(rendering, output, command.exposure_stops);
        if (!command.quiet) {
            say_written(rendering, {output}, console);
        }
    }
}

}  // namespace

ExitCode run(const DevelopCommand& command, const Console& console) {
    run_on_threads(thread_count(command.threads), [&] { develop(command, console); });
    return ExitCode::done;
}

}  // namespace raykiln::cli
