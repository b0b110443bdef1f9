#include "advice.h"
#include "commands.h"
#include "job_console.h"
#include "raykiln/engine/finishing.h"

namespace raykiln::cli {

ExitCode run(const DevelopCommand& command, const Console& console) {
    JobConsole job(console, command.quiet);
    job.say_saved(
        advising(use_force, [&] { return develop(command.input, command.output, job.callbacks()); }));
    return ExitCode::done;
}

ExitCode run(const MergeCommand& command, const Console& console) {
    JobConsole job(console, command.quiet);
    job.say_saved(advising(use_force, [&] { return merge(command.parts, command.output, job.callbacks()); }));
    return ExitCode::done;
}

}  // namespace raykiln::cli
