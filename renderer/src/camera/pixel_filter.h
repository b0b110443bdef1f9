#pragma once

// The pixel filters as densities. sampling/warps-inl.h samples them.

#include <cmath>
#include <numbers>

#include "raykiln/scene/settings.h"

namespace raykiln {

/// The Gaussian filter, in pixels.
inline constexpr float gaussian_sigma = 0.5F;
inline constexpr float gaussian_radius = 3 * gaussian_sigma;

/// Half the side of the square outside which the filter is 0.
[[nodiscard]] inline float filter_reach(PixelFilter filter) {
    if (filter == PixelFilter::gaussian) {
        return gaussian_radius;
    }
    return filter == PixelFilter::tent ? 1 : 0.5F;
}

/// At an offset within that square.
[[nodiscard]] inline float filter_density(PixelFilter filter, V2f offset) {
    if (filter != PixelFilter::gaussian) {
        return filter == PixelFilter::tent ? std::abs((1 - std::abs(offset.x)) * (1 - std::abs(offset.y)))
                                           : 1;
    }
    constexpr float two_variances = 2 * gaussian_sigma * gaussian_sigma;
    constexpr float edge = gaussian_radius * gaussian_radius;
    const float mass = std::numbers::pi_v<float> * two_variances * (1 - std::exp(-edge / two_variances));
    return offset.length2() < edge ? std::exp(-offset.length2() / two_variances) / mass : 0;
}

}  // namespace raykiln
