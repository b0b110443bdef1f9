#pragma once

// What follows from a face of a world that passes `check_bsp`.

#include <algorithm>
#include <span>

#include "raykiln/scene/bsp.h"

namespace raykiln {

[[nodiscard]] inline std::span<const V3f> corners_of(const BspWorld& world, const BspFace& face) {
    return face.corners.count == 0 ? std::span<const V3f>()
                                   : std::span(world.corners).subspan(face.corners.first, face.corners.count);
}

/// Zero if the plane has no direction.
[[nodiscard]] inline V3f normal_of(const BspWorld& world, const BspFace& face) {
    const V3f normal = world.planes[face.plane].normal.normalized();
    return face.flipped ? -normal : normal;
}

[[nodiscard]] inline BspTextureKind kind_of(const BspWorld& world, const BspFace& face) {
    return face.texture == bsp_none ? BspTextureKind::solid : world.textures[face.texture].kind;
}

[[nodiscard]] inline double area_of(const BspWorld& world, const BspFace& face) {
    const std::span<const V3f> corners = corners_of(world, face);
    V3d twice_area(0);
    for (std::size_t i = 2; i < corners.size(); ++i) {
        twice_area += (V3d(corners[i - 1]) - V3d(corners[0])).cross(V3d(corners[i]) - V3d(corners[0]));
    }
    return twice_area.length() / 2;
}

/// One of the two coordinates of `BspAxes`.
[[nodiscard]] inline double along(const V4f& axis, const V3f& point) {
    return double{point.x} * axis.x + double{point.y} * axis.y + double{point.z} * axis.z + axis.w;
}

/// One for each style.
[[nodiscard]] inline std::size_t layers_of(const BspLightmap& map) {
    constexpr std::uint8_t no_style = 255;
    return std::find(map.styles.begin(), map.styles.end(), no_style) - map.styles.begin();
}

}  // namespace raykiln
