#pragma once

#include <cstddef>
#include <vector>

#include "raykiln/scene/vectors.h"

namespace raykiln::io::assimp {

struct RingCorner {
    V3d position{0};
    /// For the caller, who gets the corners back in another order.
    std::size_t number = 0;
};

using Ring = std::vector<RingCorner>;

/// One outline for a polygon with holes, which reaches each hole by a doubled edge. No ring may be empty.
[[nodiscard]] Ring joined_with_holes(Ring outline, std::vector<Ring> holes);

}  // namespace raykiln::io::assimp
