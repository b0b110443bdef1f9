#pragma once

// Which rays meet which faces, in the terms of `accel`.

#include <cstdint>
#include <span>
#include <vector>

#include "raykiln/accel/bvh.h"
#include "raykiln/scene/scene.h"
#include "simd/flags.h"

namespace raykiln {

/// The mask of each kind of ray.
inline constexpr std::uint32_t camera_ray_mask = 1;
inline constexpr std::uint32_t scattered_ray_mask = 2;
inline constexpr std::uint32_t shadow_ray_mask = 4;
/// Meets every face, from either side.
inline constexpr std::uint32_t any_face_mask = 8;
static_assert(are_disjoint(camera_ray_mask, scattered_ray_mask, shadow_ray_mask, any_face_mask));

/// Whether rays may cross it as thin glass, without bending.
[[nodiscard]] inline bool is_thin_glass(const Material& material) {
    return material.thin && material.transmission.factor > 0 && material.shading == Shading::lit &&
           material.alpha_mode != AlphaMode::add;
}

/// The visibility of a material's faces. That of a mesh with vertex colours differs, as they can lower the
/// opacity.
struct MaterialVisibility {
    accel::FaceVisibility plain{};
    accel::FaceVisibility with_colors{};

    friend bool operator==(const MaterialVisibility&, const MaterialVisibility&) = default;
};

[[nodiscard]] std::vector<MaterialVisibility> material_visibilities(const std::vector<Material>& materials);

/// One for each face, or none if all rays meet them all.
[[nodiscard]] std::vector<accel::FaceVisibility> face_visibilities(
    const Mesh& mesh, std::span<const MaterialVisibility> materials);

}  // namespace raykiln
