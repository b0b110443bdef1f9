#pragma once

// The materials of the rasteriser era, in terms of ours.

#include <algorithm>
#include <cmath>

#include "raykiln/scene/material.h"

namespace raykiln::io {

[[nodiscard]] inline float largest_component(const Rgb& color) {
    return std::max({color.x, color.y, color.z});
}

/// The lobe of the same width (Walter et al. 2007, "Microfacet models for refraction through rough surfaces",
/// section 5.2).
[[nodiscard]] inline float roughness_of_exponent(float exponent) {
    return std::sqrt(std::sqrt(2 / (std::max(exponent, 0.0F) + 2)));
}

/// A Phong highlight is not normalised, so its colour is no reflectance. Exporters write 0.5 for the usual
/// 4%.
inline void add_highlight(Material& material, const Rgb& color, float exponent) {
    const float strength = 2 * largest_component(color);
    if (strength > 0) {
        material.specular = {std::min(strength, 1.0F)};
        material.specular_color = {color * (2 / material.specular.factor)};
        material.roughness = {roughness_of_exponent(exponent)};
    }
}

}  // namespace raykiln::io
