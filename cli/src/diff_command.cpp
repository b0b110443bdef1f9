#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "advice.h"
#include "commands.h"
#include "raykiln/io/internal/any_image.h"
#include "raykiln/io/internal/image_outputs.h"
#include "raykiln/io/internal/input_guard.h"
#include "raykiln/io/internal/messages.h"
#include "raykiln/renderer/internal/compare.h"
#include "signals.h"

namespace raykiln::cli {
namespace {

/// A 16-bit float, which most programs save, is within half of this.
constexpr double half_float_rounding = 1e-3;
constexpr double byte_rounding = 0.5 / 255;

ImageOutputs open_diff_outputs(const DiffCommand& command) {
    refuse_to_replace(std::array{command.a, command.b}, command.outputs);
    ImageOutputs outputs = without_signals([&] { return ImageOutputs(command.outputs); });
    constexpr std::string_view advice = "choose another name for the picture";
    advising({advice, advice}, [&] { outputs.refuse_to_lose_renders(); });
    return outputs;
}

/// Brings both images to one kind of value, and says how far those can be trusted.
CompareOptions make_alike(AnyImage& a, AnyImage& b) {
    if (a.kind == ImageKind::picture || b.kind == ImageKind::picture) {
        a = as_picture(std::move(a));
        b = as_picture(std::move(b));
    }
    CompareOptions options{a.kind == ImageKind::rendering, b.kind == ImageKind::rendering};
    if (a.kind == ImageKind::picture) {
        options.rounding_step = byte_rounding;
    } else if (!options.a_has_variance || !options.b_has_variance) {
        options.rounding_share = half_float_rounding;
    }
    return options;
}

Comparison compare_images(const DiffCommand& command, const Rendering& a, const Rendering& b,
                          const CompareOptions& options) {
    try {
        const V2i& size_a = a.settings.size;
        const V2i& size_b = b.settings.size;
        if (size_a != size_b) {
            throw Error(
                fmt::format("their sizes are {}x{} and {}x{}", size_a.x, size_a.y, size_b.x, size_b.y));
        }
        return compare(a.film, b.film, options);
    } catch (const Error& error) {
        throw Error(fmt::format("cannot compare {} with {}: {}", command.a.string(), command.b.string(),
                                error.what()));
    }
}

/// docs/comparing.md lists the keys; they are a promise.
nlohmann::ordered_json comparison_json(const Comparison& comparison, const CompareOptions& options) {
    const BlockDifference& worst = comparison.worst;
    const auto unchanged = static_cast<std::size_t>(std::ranges::count(comparison.changes, 0.0F));
    return {{"differs", comparison.differs()},
            {"identical", comparison.identical},
            {"has_variance_a", options.a_has_variance},
            {"has_variance_b", options.b_has_variance},
            {"pixels", comparison.changes.size()},
            {"changed_pixels", comparison.changes.size() - unchanged},
            {"mean_a", comparison.mean_a},
            {"mean_b", comparison.mean_b},
            {"rms_difference", comparison.rms_difference},
            {"sensitivity", comparison.sensitivity},
            {"worst",
             {{"crop", {worst.block.x0, worst.block.y0, worst.block.x1, worst.block.y1}},
              {"channel", channel_names[worst.channel]},
              {"mean_a", worst.mean_a},
              {"mean_b", worst.mean_b},
              {"score", worst.score},
              {"limit", worst.limit}}}};
}

void print_report(const DiffCommand& command, const Comparison& comparison, const CompareOptions& options,
                  std::ostream& out) {
    out << describe(comparison);
    const auto note = [&](bool has_variance, const std::filesystem::path& path) {
        if (!has_variance && !comparison.identical) {
            out << fmt::format("The noise of {} was estimated from neighbouring pixels.\n",
                               printable(path.string()));
        }
    };
    note(options.a_has_variance, command.a);
    note(options.b_has_variance, command.b);
}

}  // namespace

ExitCode run(const DiffCommand& command, const Console& console) {
    ImageOutputs outputs = open_diff_outputs(command);
    AnyImage a = read_any_image(command.a);
    AnyImage b = read_any_image(command.b);
    refuse_to_replace_scene_of(a.rendering, command.a, command.outputs);
    refuse_to_replace_scene_of(b.rendering, command.b, command.outputs);
    const CompareOptions options = make_alike(a, b);
    const Comparison comparison = compare_images(command, a.rendering, b.rendering, options);
    if (command.json) {
        console.out << comparison_json(comparison, options).dump(2) << '\n';
    } else if (!command.quiet) {
        print_report(command, comparison, options, console.out);
    }
    if (!command.outputs.empty()) {
        const Rendering picture{.film = difference_picture(a.rendering.film, comparison),
                                .settings = {.size = a.rendering.settings.size},
                                .samples = 1};
        const DeferredSignals deferred;
        outputs.save(picture);
    }
    return comparison.differs() ? ExitCode::different : ExitCode::done;
}

}  // namespace raykiln::cli
