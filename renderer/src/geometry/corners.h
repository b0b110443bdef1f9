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

template <class T>
[[nodiscard]] T interpolate(const Corners<T>& values, float u, float v) {
    return values[0] + (values[1] - values[0]) * u + (values[2] - values[0]) * v;
}

/// A place on a mesh, by the barycentrics of `accel::Hit`.
struct FacePoint {
    const Mesh* mesh = nullptr;
    std::uint32_t face = 0;
    float u = 0;
    float v = 0;

    template <class T>
    [[nodiscard]] Corners<T> corners(const std::vector<T>& attribute) const {
        return corners_of(attribute, mesh->triangles[face]);
    }

    template <class T>
    [[nodiscard]] T value_of(const std::vector<T>& attribute) const {
        return interpolate(corners(attribute), u, v);
    }
};

}  // namespace raykiln
