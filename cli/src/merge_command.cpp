#include "commands.h"
#include "outputs.h"
#include "raykiln/io/internal/input_guard.h"
#include "raykiln/renderer/denoise.h"
#include "signals.h"
#include "threads.h"

namespace raykiln::cli {
namespace {

void merge_parts(const MergeCommand& command, const Console& console) {
    RenderFiles files = open_outputs(command.outputs, command.exposure_stops);
    files.refuse_to_replace(command.parts);
    if (!command.force) {
        advising(use_force, [&] { files.refuse_to_lose_work(); });
    }
    if (command.denoise) {
        check_denoiser();
    }
    Warnings warnings;
    Rendering whole = merge_shards(command.parts, warnings);
    refuse_to_replace_scene_of(whole, command.parts.front(), files.paths());
    if (command.denoise) {
        warn_of_missing_guides(whole, command.parts.front(), warnings);
    }
    console.warn(warnings, command.outputs.front(), command.strict);
    if (command.denoise) {
        add_denoised(whole, command.outputs.front());
    }

    const DeferredSignals deferred;
    say_saved(whole, files.save(whole), command.quiet, console);
}

}  // namespace

ExitCode run(const MergeCommand& command, const Console& console) {
    run_on_threads(thread_count(command.threads), [&] { merge_parts(command, console); });
    return ExitCode::done;
}

}  // namespace raykiln::cli
