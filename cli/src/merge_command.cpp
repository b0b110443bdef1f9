#include "commands.h"
#include "outputs.h"
#include "raykiln/renderer/denoise.h"
#include "signals.h"
#include "threads.h"

namespace raykiln::cli {
namespace {

void merge_parts(const MergeCommand& command, const Console& console) {
    for (const std::filesystem::path& part : command.parts) {
        refuse_to_overwrite(part, command.outputs);
    }
    RenderFiles files = open_outputs(command.outputs, command.exposure_stops);
    if (!command.force) {
        refuse_to_lose_work(files.checkpoints(), "--force overwrites it");
    }
    if (command.denoise) {
        check_denoiser();
    }
    Warnings warnings;
    Rendering whole = merge_shards(command.parts, warnings);
    if (command.denoise) {
        warn_of_missing_guides(whole, command.parts.front(), warnings);
    }
    console.warn(warnings, command.outputs.front(), command.strict);
    if (command.denoise) {
        add_denoised(whole, command.outputs.front());
    }

    const DeferredSignals deferred;
    files.save(whole);
    if (!command.quiet) {
        say_written(whole, command.outputs, console);
    }
}

}  // namespace

ExitCode run(const MergeCommand& command, const Console& console) {
    run_on_threads(thread_count(command.threads), [&] { merge_parts(command, console); });
    return ExitCode::done;
}

}  // namespace raykiln::cli
