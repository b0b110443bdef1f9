#pragma once

#include <limits>

#include "build/float4.h"

namespace raykiln::accel::build {

inline constexpr float infinity = std::numeric_limits<float>::infinity();

/// An axis-aligned box, empty by default. The fourth lanes are not part of it.
struct Box {
    Float4 lower = splat(infinity);
    Float4 upper = splat(-infinity);

    void extend(const Box& other) {
        lower = min(lower, other.lower);
        upper = max(upper, other.upper);
    }
    void extend(Float4 point) { extend(Box{point, point}); }

    [[nodiscard]] bool empty() const {
        return lower[0] > upper[0] || lower[1] > upper[1] || lower[2] > upper[2];
    }
    [[nodiscard]] Float4 extent() const { return upper - lower; }
    /// Twice the centre, which orders boxes just as well.
    [[nodiscard]] Float4 centroid() const { return lower + upper; }

    /// Half the surface area of a box that is not empty.
    [[nodiscard]] float area() const {
        const Float4 sides = shuffle<0, 1, 2, 0>(extent()) * shuffle<1, 2, 0, 1>(extent());
        return sides[0] + sides[1] + sides[2];
    }
};

inline Box merge(Box a, const Box& b) {
    a.extend(b);
    return a;
}

/// Moves every bound outwards by `relative` times its magnitude, plus `absolute`.
inline Box widen(const Box& box, float relative, float absolute) {
    return {box.lower - (abs(box.lower) * relative + absolute),
            box.upper + (abs(box.upper) * relative + absolute)};
}

/// A box that holds the exact one from which `box` was rounded.
inline Box round_outwards(const Box& box) {
    return widen(box, std::numeric_limits<float>::epsilon(), std::numeric_limits<float>::min());
}

}  // namespace raykiln::accel::build
