#pragma once

// The physically based shaders of Maya and 3ds Max, which store their parameters beside Phong's.

#include <array>
#include <string_view>

namespace raykiln::io::fbx {

/// The names of a shader's properties, after its prefix. What it lacks is empty.
struct PbrShader {
    std::string_view prefix{};
    /// A material that has this property uses the shader.
    std::string_view base_color{};
    std::string_view base_weight{};
    std::string_view metalness{};
    std::string_view roughness{};
    std::string_view glossiness_switch{};
    std::string_view specular_weight{};
    std::string_view specular_color{};
    std::string_view ior{};
    std::string_view transmission{};
    std::string_view transmission_color{};
    std::string_view thin_walled{};
    std::string_view coat{};
    std::string_view coat_roughness{};
    std::string_view emission_weight{};
    std::string_view emission_color{};
    std::string_view opacity{};
    std::string_view normal_strength{};

    std::string_view base_color_map{};
    std::string_view metalness_map{};
    std::string_view roughness_map{};
    std::string_view emission_map{};
    std::string_view opacity_map{};
    std::string_view normal_map{};
};

inline constexpr std::array pbr_shaders{
    // Standard Surface, Maya's own and Arnold's.
    PbrShader{.prefix = "Maya|",
              .base_color = "baseColor",
              .base_weight = "base",
              .metalness = "metalness",
              .roughness = "specularRoughness",
              .specular_weight = "specular",
              .specular_color = "specularColor",
              .ior = "specularIOR",
              .transmission = "transmission",
              .transmission_color = "transmissionColor",
              .thin_walled = "thinWalled",
              .coat = "coat",
              .coat_roughness = "coatRoughness",
              .emission_weight = "emission",
              .emission_color = "emissionColor",
              .opacity = "opacity",
              .base_color_map = "baseColor",
              .metalness_map = "metalness",
              .roughness_map = "specularRoughness",
              .emission_map = "emissionColor",
              .opacity_map = "opacity",
              .normal_map = "normalCamera"},
    // Stingray PBS.
    PbrShader{.prefix = "Maya|",
              .base_color = "base_color",
              .metalness = "metallic",
              .roughness = "roughness",
              .emission_weight = "emissive_intensity",
              .emission_color = "emissive",
              .opacity = "opacity",
              .base_color_map = "TEX_color_map",
              .metalness_map = "TEX_metallic_map",
              .roughness_map = "TEX_roughness_map",
              .emission_map = "TEX_emissive_map",
              .normal_map = "TEX_normal_map"},
    // Physical Material.
    PbrShader{.prefix = "3dsMax|Parameters|",
              .base_color = "base_color",
              .base_weight = "base_weight",
              .metalness = "metalness",
              .roughness = "roughness",
              .glossiness_switch = "roughness_inv",
              .specular_weight = "reflectivity",
              .specular_color = "refl_color",
              .ior = "trans_ior",
              .transmission = "transparency",
              .transmission_color = "trans_color",
              .thin_walled = "thin_walled",
              .coat = "coating",
              .coat_roughness = "coat_roughness",
              .emission_weight = "emission",
              .emission_color = "emit_color",
              .normal_strength = "bump_map_amt",
              .base_color_map = "base_color_map",
              .metalness_map = "metalness_map",
              .roughness_map = "roughness_map",
              .emission_map = "emit_color_map",
              .opacity_map = "cutout_map",
              .normal_map = "bump_map"},
    // PBR Material, both Metal/Rough and Spec/Gloss.
    PbrShader{.prefix = "3dsMax|main|",
              .base_color = "basecolor",
              .metalness = "metalness",
              .roughness = "roughness",
              .glossiness_switch = "useGlossiness",
              .emission_color = "emit_color",
              .normal_strength = "bump_map_amt",
              .base_color_map = "base_color_map",
              .metalness_map = "metalness_map",
              .roughness_map = "roughness_map",
              .emission_map = "emit_color_map",
              .opacity_map = "opacity_map",
              .normal_map = "norm_map"},
};

}  // namespace raykiln::io::fbx
