#pragma once

#include "raykiln/scene/texture.h"

namespace raykiln {

/// The glTF 2.0 material, onto which every format maps. The default is Lambert, 0.5 grey. Surfaces reflect on
/// both sides and emit from the front.
struct Material {
    Textured<Rgb> base_color{Rgb{0.5F}};
    Textured<float> metallic{0};
    /// The square root of GGX alpha.
    Textured<float> roughness{0.5F};
    /// Radiance.
    Textured<Rgb> emission{Rgb{0}};
    /// The strength of the dielectric coat. 0, with `metallic` and `transmission` 0, is Lambert.
    Textured<float> specular{0};
    /// Multiplies the coat's reflectance at normal incidence, which `ior` gives (KHR_materials_specular).
    Textured<Rgb> specular_color{Rgb{1}};
    Textured<float> ior{1.5F};
    /// The share of the dielectric that is a solid, refracting boundary whose front faces the air.
    Textured<float> transmission{0};
};

}  // namespace raykiln
