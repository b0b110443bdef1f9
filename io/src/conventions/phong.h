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

/// Blender's exporters store a Principled BSDF's roughness r as the exponent `largest` (1 - r)^2.
[[nodiscard]] inline float roughness_of_blender_exponent(double exponent, double largest) {
    return static_cast<float>(1 - std::sqrt(std::clamp(exponent / largest, 0.0, 1.0)));
}

/// A Phong highlight is not normalised, so its colour is no reflectance. Exporters write 0.5 for the usual
/// 4%, which is also the scale of Blender's specular level.
inline void set_specular_level(Material& material, const Rgb& level) {
    const float strength = 2 * largest_component(level);
    material.specular = {std::min(strength, 1.0F)};
    material.specular_color = {strength > 0 ? level * (2 / material.specular.factor) : Rgb(1)};
}

inline void add_highlight(Material& material, const Rgb& color, float exponent) {
    if (largest_component(color) > 0) {
        set_specular_level(material, color);
        material.roughness = {roughness_of_exponent(exponent)};
    }
}

}  // namespace raykiln::io
