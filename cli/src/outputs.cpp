#include "outputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "raykiln/renderer/denoise.h"
#include "sample_counts.h"
#include "signals.h"

namespace raykiln::cli {
namespace {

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

}  // namespace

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

OutputClaims claim_images(const std::vector<std::filesystem::path>& outputs) {
    const DeferredSignals deferred;
    OutputClaims claims;
    for (const std::filesystem::path& output : outputs) {
        check_image_output(output);
        claims.add(output);
    }
    return claims;
}

void refuse_to_lose_work(const std::vector<std::filesystem::path>& files, std::string_view ways_on) {
    for (const std::filesystem::path& file : files) {
        if (is_unfinished_render(file)) {
            throw Error(fmt::format("{}: holds an unfinished render; {}", file.string(), ways_on));
        }
    }
}

void warn_of_missing_guides(const Rendering& rendering, const std::filesystem::path& file,
                            Warnings& warnings) {
    const AovSet& aovs = rendering.film.aovs();
    if (!std::ranges::all_of(denoising_guides, [&](Aov guide) { return aovs.has(guide); })) {
        warnings.add(file.string() +
                     ": rendered without --aov albedo,normal, so denoising blurs more detail");
    }
}

void add_denoised(Rendering& rendering, const std::filesystem::path& file) {
    try {
        rendering.denoised = denoise(rendering.film);
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", file.string(), error.what()));
    }
}

void say_written(const Rendering& rendering, const std::vector<std::filesystem::path>& outputs,
                 const Console& console) {
    const PixelWindow& window = rendering.film.window();
    const Shard& shard = rendering.shard;
    for (const std::filesystem::path& output : outputs) {
        console.say(fmt::format(
            "Wrote {}: {}x{}, {}{}, rendered in {:.1f} s", output.string(), window.width(), window.height(),
            shard == Shard{} ? "" : fmt::format("shard {}/{}, ", shard.index, shard.count),
            samples_text(rendering), rendering.render_seconds));
    }
}

}  // namespace raykiln::cli
