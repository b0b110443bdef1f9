#pragma once

// The ranges that readers hold lights, materials and cameras to.

namespace raykiln::io {

/// The strongest light or emission, which leaves room for sums and products in floats.
inline constexpr float max_strength = 1e30F;

inline constexpr float min_ior = 0.01F;
inline constexpr float max_ior = 100;
inline constexpr float max_normal_scale = 1e6F;

/// Of a coat with the default index of refraction, at normal incidence: ((1.5 - 1) / (1.5 + 1))^2.
inline constexpr float default_reflectance = 0.04F;

// Beyond these the view is a point, a line or a half space, to a float's precision.
inline constexpr float min_fov_degrees = 1e-6F;
inline constexpr float max_fov_degrees = 179.999F;
inline constexpr float max_aspect = 1e4F;

}  // namespace raykiln::io
