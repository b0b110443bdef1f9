#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "raykiln/scene/internal/bsp_faces.h"

namespace raykiln::io::quake {

/// Point `index` of an even, endless sequence in the unit square (Roberts 2018, "The unreasonable
/// effectiveness of quasirandom sequences").
[[nodiscard]] inline V2f r2_point(std::size_t index) {
    const auto fraction = [&](double step) {
        const double x = 0.5 + static_cast<double>(index) * step;
        return static_cast<float>(x - std::floor(x));
    };
    return {fraction(0.7548776662466927), fraction(0.5698402909980532)};
}

/// Maps the unit square evenly onto a face that has three corners or more.
[[nodiscard]] inline V3f point_on_face(const BspWorld& world, const BspFace& face, const V2f& square) {
    const std::span<const V3f> corners = corners_of(world, face);
    double left = 2 * area_of(world, face) * square.x;
    for (std::size_t i = 2; i < corners.size(); ++i) {
        const V3f a = corners[i - 1] - corners[0];
        const V3f b = corners[i] - corners[0];
        const double size = V3d(a).cross(V3d(b)).length();
        if (left < size) {
            return corners[0] + (a + (b - a) * square.y) * static_cast<float>(std::sqrt(left / size));
        }
        left -= size;
    }
    return corners[0];
}

[[nodiscard]] inline V3f centroid_of(const BspWorld& world, const BspFace& face) {
    V3f sum(0);
    for (const V3f& corner : corners_of(world, face)) {
        sum += corner;
    }
    return sum / static_cast<float>(face.corners.count);
}

[[nodiscard]] inline Box3f bounds_of_corners(const BspWorld& world) {
    Box3f bounds;
    for (const V3f& corner : world.corners) {
        bounds.extendBy(corner);
    }
    return bounds;
}

/// That of the first sky face, or `bsp_none`.
[[nodiscard]] inline std::uint32_t first_sky_texture(const BspWorld& world) {
    const auto found = std::find_if(world.faces.begin(), world.faces.end(), [&](const BspFace& face) {
        return kind_of(world, face) == BspTextureKind::sky;
    });
    return found == world.faces.end() ? bsp_none : found->texture;
}

}  // namespace raykiln::io::quake
