#include <fmt/format.h>

#include "commands.h"
#include "outputs.h"
#include "raykiln/io/internal/scene_output.h"
#include "raykiln/io/scene_file.h"
#include "raykiln/scene/placement.h"
#include "signals.h"

namespace raykiln::cli {

ExitCode run(const ConvertCommand& command, const Console& console) {
    refuse_to_overwrite(command.scene, {command.output});
    {
        const DeferredSignals deferred;
        check_bmt_output(command.output);
    }
    Warnings warnings;
    const Scene scene = read_scene(command.scene, warnings, command.reading);
    console.warn(warnings, command.scene, command.strict);

    const DeferredSignals deferred;
    write_bmt(scene, command.output);
    if (!command.quiet) {
        constexpr double million = 1e6;
        console.say(fmt::format("Wrote {}: {} triangles, {:.1f} MB", command.output.string(),
                                placed_triangle_count(scene),
                                static_cast<double>(std::filesystem::file_size(command.output)) / million));
    }
    return ExitCode::done;
}

}  // namespace raykiln::cli
