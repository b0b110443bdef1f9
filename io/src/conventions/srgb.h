#pragma once

// Colours as files hold them: the sRGB curve, and bytes.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "raykiln/scene/internal/srgb.h"

namespace raykiln::io {

/// The nearest of 256 steps from 0 to 1.
[[nodiscard]] inline std::uint8_t byte_of(double value) {
    return static_cast<std::uint8_t>(std::lround(255 * std::clamp(value, 0.0, 1.0)));
}

}  // namespace raykiln::io
