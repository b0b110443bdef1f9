#pragma once

// What the properties of an FBX material mean, which depends on the program and the shader that they come
// from.

#include <map>

#include "formats/fbx/document.h"
#include "image/material_maps.h"

namespace raykiln::io::fbx {

struct ShaderMap {
    const Object* texture = nullptr;
    /// Of a bump or normal map.
    float strength = 1;
    /// Glossiness in place of roughness.
    bool is_inverted = false;
};

struct Shader {
    /// As it is without its maps.
    Material material{};
    std::map<MapRole, ShaderMap> maps{};
    /// What an emission map is multiplied by.
    Rgb emission_of_map{1};
    /// What a specular map is multiplied by. A level of 0.5 is the usual 4%.
    Rgb specular_of_map{2};
    /// Blender's Principled BSDF.
    bool is_principled = false;
};

/// What is clamped or not rendered is a warning.
[[nodiscard]] Shader read_shader(const Object& material, Document& document);

}  // namespace raykiln::io::fbx
