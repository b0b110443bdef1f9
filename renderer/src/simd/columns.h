#pragma once

#include <array>
#include <cstddef>

#include "raykiln/scene/vectors.h"

namespace raykiln {

/// The most floats in a vector of any instruction set. An array that kernels use has this much room to spare,
/// so that they always move whole vectors.
inline constexpr std::size_t max_lanes = 16;

/// Vectors or colours, with one array for each component.
template <std::size_t Size>
struct Columns3 {
    std::array<float, Size> x{};
    std::array<float, Size> y{};
    std::array<float, Size> z{};

    [[nodiscard]] V3f at(std::size_t index) const { return {x[index], y[index], z[index]}; }

    void set(std::size_t index, const V3f& value) {
        x[index] = value.x;
        y[index] = value.y;
        z[index] = value.z;
    }
};

}  // namespace raykiln
