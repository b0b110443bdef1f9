#include <fmt/format.h>

#include "advice.h"
#include "commands.h"
#include "job_console.h"
#include "measurements.h"
#include "raykiln/engine/engine.h"
#include "raykiln/engine/internal/sample_counts.h"
#include "raykiln/io/internal/messages.h"

namespace raykiln::cli {
namespace {

const char* way_to_go_on(const RenderOptions& options) {
    if (options.resume) {
        return "run the same command again";
    }
    return options.output.force ? "run the same command with --resume in place of --force"
                                : "run the same command with --resume";
}

JobResult render_with_advice(const RenderCommand& command, const JobCallbacks& callbacks) {
    try {
        return advising(command.options.resume ? use_force : resume_or_force, [&] {
            return Engine(command.scene, command.loading).render(command.options, callbacks);
        });
    } catch (const SaveError& error) {
        throw DetailedError(error.what(),
                            {fmt::format("The last good checkpoint is {}. To go on from it, {}.",
                                         error.checkpoint().string(), way_to_go_on(command.options))});
    }
}

void say_outcome(const JobResult& result, const RenderCommand& command, const Console& console) {
    const Rendering& rendering = result.rendering;
    if (result.checkpoint.empty() || (command.quiet && !signal_is_pending())) {
        return;
    }
    if (result.outcome == JobOutcome::already_finished) {
        console.say("The render is finished. A higher --spp would continue it.");
    } else if (rendering.unfinished_at) {
        console.say(fmt::format(
            "Stopped at {}{} samples, which are saved in {}. To go on, {}.", samples_reached(rendering),
            rendering.samples < max_samples ? fmt::format(" of {}", rendering.samples) : "",
            result.checkpoint.string(), way_to_go_on(command.options)));
    }
}

}  // namespace

ExitCode run(const RenderCommand& command, const Console& console) {
    JobConsole job(console, command.quiet);
    const JobResult result = render_with_advice(command, job.callbacks());
    job.say_saved(result);
    say_outcome(result, command, console);

    const Rendering& rendering = result.rendering;
    if (command.require_samples && result.outcome == JobOutcome::out_of_time && rendering.unfinished_at) {
        throw Error(fmt::format("{}: --time ended the render at {} of {} samples; --resume continues it",
                                result.checkpoint.string(), *rendering.unfinished_at, rendering.samples));
    }
    if (command.stats) {
        print_measurements(result, command.options.output.threads, console.out);
    }
    return ExitCode::done;
}

}  // namespace raykiln::cli
