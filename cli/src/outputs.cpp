#include "outputs.h"

#include <fmt/format.h>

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

RenderFiles open_outputs(const std::vector<std::filesystem::path>& outputs, float exposure_stops) {
    const DeferredSignals deferred;
    return RenderFiles(outputs, exposure_stops);
}

ImageOutputs open_images(const std::vector<std::filesystem::path>& outputs, float exposure_stops) {
    const DeferredSignals deferred;
    return ImageOutputs(outputs, exposure_stops);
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

void say_saved(const Rendering& rendering, const SavedFiles& saved, bool quiet, const Console& console) {
    for (const SavedFiles::Kept& kept : saved.kept) {
        console.say(fmt::format("Kept the earlier {} as {}", kept.output.string(), kept.new_name.string()));
    }
    if (quiet) {
        return;
    }
    const PixelWindow& window = rendering.film.window();
    const Shard& shard = rendering.shard;
    for (const std::filesystem::path& output : saved.written) {
        console.say(fmt::format(
            "Wrote {}: {}x{}, {}{}, rendered in {:.1f} s", output.string(), window.width(), window.height(),
            shard == Shard{} ? "" : fmt::format("shard {}/{}, ", shard.index, shard.count),
            samples_text(rendering), rendering.render_seconds));
    }
}

}  // namespace raykiln::cli
