#include <algorithm>
#include <cmath>

#include "raykiln/renderer/internal/compare.h"
#include "raykiln/scene/vectors.h"

namespace raykiln {
namespace {

/// From red or blue for a change of 1% or less, to yellow or cyan for one from or to black.
Rgb false_color(float change) {
    const float strength = std::clamp(1 + std::log10(std::abs(change)) / 2, 0.0F, 1.0F);
    const float green = 0.8F * strength * strength;
    return change > 0 ? Rgb(0.8F, green, 0) : Rgb(0, green, 0.8F);
}

}  // namespace

Film difference_picture(const Film& a, const Comparison& comparison) {
    constexpr float lightest_grey = 0.3F;
    constexpr float tint_opacity = 0.75F;
    Film picture(a.window());
    for (std::size_t i = 0; i < a.pixels().size(); ++i) {
        const auto& mean = a.pixels()[i].mean;
        const float brightness = std::max((mean[0] + mean[1] + mean[2]) / 3, 0.0F);
        Rgb color(lightest_grey * brightness / (brightness + lightest_grey));
        if (const float change = comparison.changes.at(i); change != 0) {
            color += (false_color(change) - color) * tint_opacity;
        }
        picture.pixels()[i].add({color.x, color.y, color.z, 1});
    }
    return picture;
}

}  // namespace raykiln
