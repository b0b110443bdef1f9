#pragma once

#include <array>
#include <limits>

#include "builder/float4.h"

namespace raykiln::accel::builder {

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

    /// The largest magnitude of a coordinate.
    [[nodiscard]] float magnitude() const { return largest_of_three(max(abs(lower), abs(upper))); }

    /// Half the surface area of a box that is not empty.
    [[nodiscard]] float area() const {
        return sum_of_three(shuffle<0, 1, 2, 0>(extent()) * shuffle<1, 2, 0, 1>(extent()));
    }
};

inline Box merge(Box a, const Box& b) {
    a.extend(b);
    return a;
}

inline Box intersection(const Box& a, const Box& b) { return {max(a.lower, b.lower), min(a.upper, b.upper)}; }

/// One box for each axis along which a split is tried.
using AxisBoxes = std::array<Box, 3>;

/// `Box::area` of three boxes at once.
inline Float4 areas(const AxisBoxes& boxes) {
    const auto [x, y, z] = transpose(boxes[0].extent(), boxes[1].extent(), boxes[2].extent());
    return x * (y + z) + y * z;
}

inline Box rescale(const Box& box, float factor) {
    const Float4 factors{factor, factor, factor, 0};
    return {box.lower * factors, box.upper * factors};
}

/// Moves every bound outwards by `relative` times its magnitude, plus `absolute`.
inline Box widen(const Box& box, float relative, float absolute) {
    return {box.lower - (abs(box.lower) * relative + absolute),
            box.upper + (abs(box.upper) * relative + absolute)};
}

/// A box that holds the exact one from which `box` came by so many roundings.
inline Box round_outwards(const Box& box, float roundings = 1) {
    return widen(box, roundings * std::numeric_limits<float>::epsilon(), std::numeric_limits<float>::min());
}

}  // namespace raykiln::accel::builder
