#include <algorithm>
#include <cmath>
#include <vector>

#include "raykiln/renderer/internal/view_chooser.h"
#include "raykiln/renderer/renderer.h"

namespace raykiln {
namespace {

constexpr int trial_height = 48;
constexpr std::uint32_t trial_samples = 8;
constexpr std::uint32_t trial_depth = 4;

/// A picture is burnt out if this share of it is above `burnt_level`.
constexpr double burnt_share = 0.15;
constexpr float burnt_level = 2;
/// It is nearly black unless this share is above `dim_level`.
constexpr double dim_share = 0.01;
constexpr float dim_level = 0.05F;

RenderSettings trial_settings(const Camera& camera, const std::string& isa) {
    const float width = std::clamp(trial_height * camera.aspect, 1.0F, 4.0F * trial_height);
    return {.size = {static_cast<int>(width), trial_height},
            .camera = camera,
            .max_depth = trial_depth,
            .filter = PixelFilter::box,
            .transparent = true,
            .isa = isa};
}

/// The largest channel of each pixel that shows a lit surface, brightest first.
std::vector<float> sorted_peaks(const Film& film) {
    std::vector<float> peaks;
    for (const FilmPixel& pixel : film.pixels()) {
        const auto [red, green, blue, coverage] = pixel.mean;
        if (const float peak = std::max({red, green, blue}); peak > 0 && coverage > 0) {
            peaks.push_back(peak / coverage);
        }
    }
    std::sort(peaks.rbegin(), peaks.rend());
    return peaks;
}

float stops_for(const Film& film) {
    const std::vector<float> peaks = sorted_peaks(film);
    if (peaks.empty()) {
        return 0;
    }
    const auto level_of = [&](double share) {
        return peaks[static_cast<std::size_t>(share * static_cast<double>(peaks.size()))];
    };
    // The level that failed is brought to white.
    const float white = level_of(burnt_share) > burnt_level ? level_of(burnt_share)
                        : level_of(dim_share) < dim_level   ? level_of(dim_share)
                                                            : 1;
    return std::clamp(std::round(4 * std::log2(1 / white)) / 4, -max_exposure_stops, max_exposure_stops);
}

}  // namespace

float meter(const PreparedScene& scene, const Camera& camera) {
    const RenderSettings settings = trial_settings(camera, std::string(accel::name(scene.isa())));
    Warnings repeated_by_the_real_render;
    const Renderer trial(scene, settings, repeated_by_the_real_render);
    Film film({0, 0, settings.size.x, settings.size.y});
    trial.add_samples(film, 0, trial_samples);
    return stops_for(film);
}

}  // namespace raykiln
