#include <fmt/format.h>

#include <array>

#include "commands.h"
#include "raykiln/io/internal/input_guard.h"
#include "raykiln/io/internal/scene_output.h"
#include "raykiln/io/scene_file.h"
#include "raykiln/scene/placement.h"
#include "signals.h"

namespace raykiln::cli {

ExitCode run(const ConvertCommand& command, const Console& console) {
    refuse_to_replace(std::array{command.scene, command.reading.palette}, {&command.output, 1});
    {
        const DeferredSignals deferred;
        check_bmt_output(command.output);
    }
    Warnings warnings;
    const Scene scene = read_scene(command.scene, warnings, command.reading);
    refuse_to_replace(scene.files, {&command.output, 1});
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
