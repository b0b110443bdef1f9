#pragma once

#include <numbers>

namespace raykiln {

[[nodiscard]] constexpr double radians(double degrees) { return degrees * std::numbers::pi / 180; }

/// Shadow rays within this angle of each other, in radians, are traced as bundles.
inline constexpr float narrow_angle = 0.05F;

}  // namespace raykiln
