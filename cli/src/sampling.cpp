#include "sampling.h"

#include <fmt/format.h>

#include <algorithm>

#include "progress_bar.h"
#include "raykiln/io/internal/messages.h"
#include "sample_counts.h"
#include "signals.h"

namespace raykiln::cli {
namespace {

/// Without `--spp`: what a stopped render set out to do, else all that fit in `--time`. Shards must end with
/// equal samples, so time alone cannot decide theirs.
std::uint32_t implied_samples(const RenderCommand& command, const Rendering& rendering) {
    if (rendering.unfinished_at && rendering.samples < max_samples) {
        return rendering.samples;
    }
    if (command.time_seconds && command.shard == Shard{}) {
        return max_samples;
    }
    const bool is_finished = rendering.samples > 0 && !rendering.unfinished_at;
    if (is_finished) {
        return rendering.samples;
    }
    return command.settings.noise ? default_adaptive_samples : default_samples;
}

const char* way_to_go_on(const RenderCommand& command) {
    if (command.resume) {
        return "run the same command again";
    }
    return command.force ? "run the same command with --resume in place of --force"
                         : "run the same command with --resume";
}

}  // namespace

RenderPlan plan_samples(const RenderCommand& command, const Rendering& rendering, Warnings& warnings) {
    const std::uint32_t done = samples_done(rendering);
    const std::uint32_t samples =
        std::max(done, command.samples.value_or(implied_samples(command, rendering)));
    if (done > 0 && (rendering.unfinished_at || samples > done)) {
        if (const std::uint32_t most = most_samples(rendering.film); most > samples) {
            warnings.add(fmt::format(
                "some pixels already have {} samples, which is more than {}, and keep them", most, samples));
        }
    }
    return {.samples_done = done,
            .samples = samples,
            .shard = rendering.shard,
            .is_interrupted = signal_is_pending,
            .checkpoint_seconds = command.checkpoint_seconds};
}

RenderProgress take_samples(const Renderer& renderer, RenderPlan plan, Rendering& rendering,
                            RenderFiles& files, const RenderCommand& command, const Console& console) {
    rendering.denoised.clear();
    rendering.samples = plan.samples;
    const auto record = [&, seconds_before = rendering.render_seconds](const RenderProgress& progress) {
        rendering.render_seconds = seconds_before + progress.seconds;
        rendering.unfinished_at =
            progress.samples < rendering.samples ? std::optional(progress.samples) : std::nullopt;
    };
    plan.checkpoint = [&](const RenderProgress& progress) {
        record(progress);
        naming_the_last_checkpoint(files, command, [&] { return files.save(rendering); });
        if (command.strict) {
            warn_of_bad_samples(progress.work, command, console);
        }
    };
    std::optional<ProgressBar> bar;
    if (!command.quiet && console.err_is_terminal) {
        bar.emplace(console.err);
        plan.progress = [&](double share) { bar->update(share); };
    }
    const RenderProgress progress = render_progressively(renderer, rendering.film, plan);
    bar.reset();

    const bool only_time_was_asked = !command.samples && plan.samples == max_samples;
    if (only_time_was_asked && !signal_is_pending()) {
        rendering.samples = progress.samples;
    }
    record(progress);
    return progress;
}

void warn_of_bad_samples(const RenderStatistics& work, const RenderCommand& command, const Console& console) {
    Warnings warnings;
    warnings.add(command.scene.string() + ": a sample that was not finite was taken as black",
                 work.bad_samples);
    console.warn(warnings, command.scene, command.strict);
}

SavedFiles naming_the_last_checkpoint(const RenderFiles& files, const RenderCommand& command,
                                      const std::function<SavedFiles()>& save) {
    try {
        return save();
    } catch (const Error& error) {
        const std::filesystem::path& last_good = files.last_checkpoint();
        if (std::error_code absent; !std::filesystem::exists(last_good, absent)) {
            throw;
        }
        throw DetailedError(error.what(),
                            {fmt::format("The last good checkpoint is {}. To go on from it, {}.",
                                         last_good.string(), way_to_go_on(command))});
    }
}

void say_how_to_go_on(const Rendering& rendering, const RenderFiles& files, const RenderCommand& command,
                      const Console& console) {
    console.say(fmt::format("Stopped at {}{} samples, which are saved in {}. To go on, {}.",
                            samples_reached(rendering),
                            rendering.samples < max_samples ? fmt::format(" of {}", rendering.samples) : "",
                            files.last_checkpoint().string(), way_to_go_on(command)));
}

}  // namespace raykiln::cli
