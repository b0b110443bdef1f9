#pragma once

// Which rays meet which faces, in the terms of `accel`.

#include <cstdint>
#include <vector>

#include "raykiln/accel/bvh.h"
#include "raykiln/scene/scene.h"

namespace raykiln {

/// The mask of each kind of ray.
inline constexpr std::uint32_t camera_ray_mask = 1;
inline constexpr std::uint32_t scattered_ray_mask = 2;
inline constexpr std::uint32_t shadow_ray_mask = 4;

/// Whether rays may cross it as thin glass, without bending.
[[nodiscard]] inline bool is_sheet(const Material& material) {
    return material.thin && material.transmission.factor > 0 && material.shading == Shading::lit &&
           material.alpha_mode != AlphaMode::add;
}

/// `has_colors` says whether vertex colours can lower the opacity.
[[nodiscard]] accel::FaceVisibility face_visibility(const Material& material, bool has_colors);

/// One for each face, or none if all rays meet them all.
[[nodiscard]] std::vector<accel::FaceVisibility> face_visibilities(const Mesh& mesh,
                                                                   const std::vector<Material>& materials);

}  // namespace raykiln
