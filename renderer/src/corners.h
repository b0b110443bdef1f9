#pragma once

// The vertex data of one face.

#include <array>
#include <cstdint>
#include <vector>

#include "raykiln/scene/mesh.h"

namespace raykiln {

template <class T>
using Corners = std::array<T, 3>;

/// Zeros if the mesh lacks the attribute.
template <class T>
[[nodiscard]] Corners<T> corners_of(const std::vector<T>& attribute, const Triangle& triangle) {
    if (attribute.empty()) {
        return {T(0), T(0), T(0)};
    }
    return {attribute[triangle[0]], attribute[triangle[1]], attribute[triangle[2]]};
}

[[nodiscard]] inline V2f interpolate(const Corners<V2f>& uvs, float u, float v) {
    return uvs[0] + (uvs[1] - uvs[0]) * u + (uvs[2] - uvs[0]) * v;
}

}  // namespace raykiln
