#pragma once

#include <span>

#include "quake/game_files.h"
#include "quake/lumps.h"
#include "raykiln/scene/bsp.h"

namespace raykiln::io::quake {

/// Everything in a map file, and the lighting and textures that go with it, but not the palette. The result
/// passes `check_bsp`.
[[nodiscard]] BspWorld read_world(const Lumps& lumps, const GameFiles& files, Report& report);

/// One of the two coordinates of `BspAxes`.
[[nodiscard]] inline double along(const V4f& axis, const V3f& point) {
    return double{point.x} * axis.x + double{point.y} * axis.y + double{point.z} * axis.z + axis.w;
}

[[nodiscard]] inline std::span<const V3f> corners_of(const BspWorld& world, const BspFace& face) {
    return std::span(world.corners).subspan(face.corners.first, face.corners.count);
}

[[nodiscard]] inline V3f normal_of(const BspWorld& world, const BspFace& face) {
    const V3f normal = world.planes[face.plane].normal.normalized();
    return face.flipped ? -normal : normal;
}

[[nodiscard]] inline BspTextureKind kind_of(const BspWorld& world, const BspFace& face) {
    return face.texture == bsp_none ? BspTextureKind::solid : world.textures[face.texture].kind;
}

}  // namespace raykiln::io::quake
