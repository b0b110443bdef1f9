#include <fmt/format.h>

#include "commands.h"
#include "outputs.h"
#include "raykiln/renderer/denoise.h"
#include "signals.h"
#include "threads.h"

namespace raykiln::cli {
namespace {

void develop(const DevelopCommand& command, const Console& console) {
    ImageOutputs outputs = open_images(command.outputs, command.exposure_stops);
    if (command.denoise) {
        check_denoiser();
    }
    Rendering rendering = read_rendering(command.input);
    if (const Shard& shard = rendering.shard; shard != Shard{}) {
        throw Error(fmt::format("{}: holds only shard {}/{}; join the shards with render merge first",
                                command.input.string(), shard.index, shard.count));
    }
    advising(use_force, [&] { outputs.check_copies_of(rendering, command.input, command.force); });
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
    say_saved(rendering, outputs.save(rendering), command.quiet, console);
}

}  // namespace

ExitCode run(const DevelopCommand& command, const Console& console) {
    run_on_threads(thread_count(command.threads), [&] { develop(command, console); });
    return ExitCode::done;
}

}  // namespace raykiln::cli
