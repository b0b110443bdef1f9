#include "job_console.h"

#include <fmt/format.h>

#include <algorithm>

#include "raykiln/engine/internal/sample_counts.h"

namespace raykiln::cli {

std::string samples_text(const Rendering& rendering) {
    const char* const ending = rendering.denoised.empty() ? "" : ", denoised";
    if (!rendering.settings.noise) {
        return fmt::format("{} spp{}", samples_done(rendering), ending);
    }
    double samples = 0;
    double pixels = 0;
    for (const FilmPixel& pixel : rendering.film.pixels()) {
        samples += pixel.count;
        pixels += pixel.count > 0 ? 1 : 0;
    }
    return fmt::format("{:.0f} spp on average and {} at most{}", samples / std::max(pixels, 1.0),
                       most_samples(rendering.film), ending);
}

std::string lighting_text(const JobResult& result) {
    std::string text;
    if (result.studio == StudioUse::none) {
        text = " without studio lighting";
    } else if (result.studio) {
        text = result.studio == StudioUse::plain
                   ? " with studio lighting"
                   : " with studio lighting and fill lamps inside the enclosed view";
    }
    const float stops = result.rendering.settings.camera.exposure_stops;
    return stops == 0 ? text : fmt::format("{}, exposed by {:+.2f} stops", text, stops);
}

JobCallbacks JobConsole::callbacks() {
    const auto show_progress = [this](double share) {
        if (bar_) {
            bar_->update(share);
        }
    };
    const auto say_resumed = [this](const Rendering& stored, const std::filesystem::path& file) {
        if (!quiet_) {
            make_room();
            console_.say(fmt::format("{} {} at {} spp", stored.unfinished_at ? "Resuming" : "Found",
                                     file.string(), samples_reached(stored)));
        }
    };
    return {.progress = show_progress,
            .should_stop = signal_is_pending,
            .phase = [this](JobPhase phase) { enter(phase); },
            .warning =
                [this](const std::string& text) {
                    make_room();
                    console_.warn(text);
                },
            .resumed = say_resumed};
}

void JobConsole::enter(JobPhase phase) {
    if (phase == JobPhase::loading || phase == JobPhase::preparing) {
        deferred_.reset();
    } else if (!deferred_) {
        deferred_.emplace();
    }
    bar_.reset();
    if (phase == JobPhase::sampling && !quiet_ && console_.err_is_terminal) {
        bar_.emplace(console_.err);
    }
}

void JobConsole::make_room() {
    if (bar_) {
        bar_->clear();
    }
}

void JobConsole::say_kept(const JobResult& result) {
    for (const KeptFile& kept : result.kept) {
        make_room();
        console_.say(fmt::format("Kept the earlier {} as {}", kept.output.string(), kept.new_name.string()));
    }
}

void JobConsole::say_saved(const JobResult& result) {
    say_kept(result);
    if (quiet_) {
        return;
    }
    const Rendering& rendering = result.rendering;
    const PixelWindow& window = rendering.film.window();
    const Shard& shard = rendering.shard;
    for (const std::filesystem::path& output : result.written) {
        console_.say(fmt::format(
            "Wrote {}: {}x{}, {}{}, rendered in {:.1f} s{}", output.string(), window.width(), window.height(),
            shard == Shard{} ? "" : fmt::format("shard {}/{}, ", shard.index, shard.count),
            samples_text(rendering), rendering.render_seconds, lighting_text(result)));
    }
}

}  // namespace raykiln::cli
