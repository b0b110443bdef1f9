#include <fmt/format.h>

#include "commands.h"
#include "raykiln/io/scene_file.h"
#include "raykiln/scene/placement.h"
#include "signals.h"

namespace raykiln::cli {

ExitCode run(const ConvertCommand& command, const Console& console) {
    if (std::error_code absent; std::filesystem::equivalent(command.scene, command.output, absent)) {
        throw Error(fmt::format("{}: will not overwrite the input {}", command.output.string(),
                                command.scene.string()));
    }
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
        console.err << fmt::format("Wrote {}: {} triangles, {:.1f} MB\n", command.output.string(),
                                   placed_triangle_count(scene),
                                   static_cast<double>(std::filesystem::file_size(command.output)) / million);
    }
    return ExitCode::done;
}

}  // namespace raykiln::cli
