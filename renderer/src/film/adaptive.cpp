#include "film/adaptive.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace raykiln {
namespace {

/// Fewer samples say little of a pixel's noise, and make rays less coherent.
constexpr std::uint32_t least_stopping_step = 16;

/// Added to a pixel's brightness, so that black does not ask for an error of zero.
constexpr double darkest_brightness = 0.01;

/// Samples that are all alike may just have missed a thin edge or a rare light. So a pixel is judged as if it
/// had also met a few deviations of 1, and waits the longer for them, the less noise is allowed.
constexpr double unseen_deviations = 4;

}  // namespace

std::uint32_t next_stopping_count(std::uint32_t count) {
    // Sobol points are most even in blocks of a power of two.
    const std::uint32_t step = std::max(least_stopping_step, std::bit_floor(count) / 2);
    return (count / step + 1) * step;
}

bool has_converged(const FilmPixel& pixel, const RenderSettings& settings) {
    const auto count = static_cast<std::uint32_t>(pixel.count);
    if (count == 0 || next_stopping_count(count - 1) != count) {
        return false;
    }
    // Errors count against the root of the brightness, much as a display shows them (Dammertz, Hanika, Keller
    // and Lensch 2010, "A hierarchical automatic stopping condition for Monte Carlo global illumination").
    const double gain = std::exp2(double{settings.camera.exposure_stops});
    const double brightness = gain * (double{pixel.mean[0]} + pixel.mean[1] + pixel.mean[2]) / 3;
    const double squares = gain * gain * (double{pixel.m2[0]} + pixel.m2[1] + pixel.m2[2]) / 3;
    const double variance = (squares / (brightness + darkest_brightness) + unseen_deviations) / (count - 1);

    // The noise level alone asks for samples in proportion to the variance, which leaves the image's mean
    // squared error where uniform sampling has it. The least error for the work comes with samples in
    // proportion to the deviation (Neyman 1934), so calm pixels go on to that count.
    const double noise = settings.noise.value_or(0);
    return std::max(variance, std::sqrt(variance)) <= noise * noise * count;
}

}  // namespace raykiln
