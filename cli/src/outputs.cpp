#include "outputs.h"

#include <fmt/core.h>

#include <ostream>

#include "signals.h"

namespace raykiln::cli {

void refuse_to_overwrite(const std::filesystem::path& input,
                         const std::vector<std::filesystem::path>& outputs) {
    for (const std::filesystem::path& output : outputs) {
        if (std::error_code absent; std::filesystem::equivalent(input, output, absent)) {
            throw Error(fmt::format("{}: will not overwrite the input {}", output.string(), input.string()));
        }
    }
}

RenderFiles open_outputs(const std::vector<std::filesystem::path>& outputs, float exposure_stops) {
    const DeferredSignals deferred;
    return RenderFiles(outputs, exposure_stops);
}

void refuse_to_lose_work(const std::vector<std::filesystem::path>& files, std::string_view ways_on) {
    for (const std::filesystem::path& file : files) {
        if (is_unfinished_render(file)) {
            throw Error(fmt::format("{}: holds an unfinished render; {}", file.string(), ways_on));
        }
    }
}

void say_written(const Rendering& rendering, const std::vector<std::filesystem::path>& outputs,
                 const Console& console) {
    const PixelWindow& window = rendering.film.window();
    const Shard& shard = rendering.shard;
    for (const std::filesystem::path& output : outputs) {
        console.err << fmt::format(
            "Wrote {}: {}x{}, {}{} spp, rendered in {:.1f} s\n", output.string(), window.width(),
            window.height(), shard == Shard{} ? "" : fmt::format("shard {}/{}, ", shard.index, shard.count),
            rendering.unfinished_at.value_or(rendering.samples), rendering.render_seconds);
    }
}

}  // namespace raykiln::cli
