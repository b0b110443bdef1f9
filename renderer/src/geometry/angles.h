#pragma once

#include <numbers>

namespace raykiln {

[[nodiscard]] constexpr double radians(double degrees) { return degrees * std::numbers::pi / 180; }

}  // namespace raykiln
