#pragma once

#include <cstddef>

namespace raykiln::io {

/// Of one polygon in a file. A tangled outline takes more than linear time to fill.
inline constexpr std::size_t max_polygon_corners = 100'000;

}  // namespace raykiln::io
