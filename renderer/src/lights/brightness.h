#pragma once

#include <cmath>

#include "raykiln/scene/vectors.h"

namespace raykiln {

/// The channels count alike, so that a blue light is not starved of samples.
[[nodiscard]] inline double brightness(const Rgb& color) { return (double{color.x} + color.y + color.z) / 3; }

[[nodiscard]] inline bool is_positive_number(double value) { return value > 0 && std::isfinite(value); }

}  // namespace raykiln
