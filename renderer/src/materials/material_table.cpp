#include "materials/material_table.h"

#include <algorithm>
#include <limits>
#include <span>

namespace raykiln {
namespace {

constexpr float no_limit = std::numeric_limits<float>::infinity();

/// NaN gives 0.
float within(float value, float most) { return value > 0 ? std::min(value, most) : 0; }

Rgb within(const Rgb& value, float most) {
    return {within(value.x, most), within(value.y, most), within(value.z, most)};
}

/// Calls `visit(which, the parameter, its place in the record, its largest value)` for all but normal maps.
template <class Visit>
void for_each_parameter(const Material& material, MaterialRecord& record, Visit visit) {
    visit(Parameter::base_color, material.base_color, record.base_color, 1);
    visit(Parameter::emission, material.emission, record.emission, no_limit);
    visit(Parameter::lightmap, material.lightmap, record.lightmap, no_limit);
    visit(Parameter::metallic, material.metallic, record.metallic, 1);
    visit(Parameter::roughness, material.roughness, record.roughness, 1);
    visit(Parameter::specular, material.specular, record.specular, 1);
    visit(Parameter::specular_color, material.specular_color, record.specular_color, max_strength);
    visit(Parameter::ior, material.ior, record.ior, max_ior);
    visit(Parameter::transmission, material.transmission, record.transmission, 1);
    visit(Parameter::clearcoat, material.clearcoat, record.clearcoat, 1);
    visit(Parameter::clearcoat_roughness, material.clearcoat_roughness, record.clearcoat_roughness, 1);
}

Rgba texel_at(const Texture& texture, const FacePoint& point) {
    return look_up(texture,
                   point.value_of(uses_second_uvs(texture) ? point.mesh->second_uvs : point.mesh->uvs));
}

Rgb value_at(const Textured<Rgb>& parameter, const Scene& scene, const FacePoint& point) {
    if (parameter.texture == no_texture) {
        return parameter.factor;
    }
    return parameter.factor * rgb_of(texel_at(scene.textures[parameter.texture], point));
}

float value_at(const Textured<float>& parameter, const Scene& scene, const FacePoint& point) {
    if (parameter.texture == no_texture) {
        return parameter.factor;
    }
    const Texture& texture = scene.textures[parameter.texture];
    return parameter.factor * texel_at(texture, point)[channel_of(texture)];
}

std::uint32_t bit_if(bool condition, Trait trait) {
    return condition ? static_cast<std::uint32_t>(trait) : 0;
}

/// `textures` gets one number for each parameter.
MaterialRecord make_record(const Material& material, std::span<std::uint32_t> textures, Warnings& warnings) {
    MaterialRecord record{.normal_scale = material.normal_map.factor,
                          .clearcoat_normal_scale = material.clearcoat_normal_map.factor,
                          .absorption = material.absorption};
    const auto bind = [&](Parameter which, std::uint32_t texture) {
        textures[static_cast<std::size_t>(which)] = texture;
        record.traits |= bit_if(texture != no_texture, textured(which));
    };
    for_each_parameter(
        material, record, [&](Parameter which, const auto& parameter, auto& value, float most) {
            value = within(parameter.factor, parameter.texture == no_texture ? most : no_limit);
            bind(which, parameter.texture);
        });
    bind(Parameter::normal_map, material.normal_map.texture);
    bind(Parameter::clearcoat_normal_map, material.clearcoat_normal_map.texture);
    if (within(material.base_color.factor, 1) != material.base_color.factor) {
        warnings.add("a material's base colour was clamped to 1");
    }

    if (material.thin || record.transmission == 0) {
        record.absorption = Rgb(0);
    }
    const bool lit = material.shading == Shading::lit;
    const bool layered =
        std::max({record.specular, record.metallic, record.transmission, record.clearcoat}) > 0;
    record.traits |= bit_if(lit && layered, Trait::layered) | bit_if(!lit, Trait::unlit) |
                     bit_if(material.emits_from_back, Trait::emits_from_back) |
                     bit_if(material.thin, Trait::thin);
    return record;
}

}  // namespace

MaterialTable::MaterialTable(const Scene& scene, Warnings& warnings)
    : scene_(&scene), texture_numbers_(scene.materials.size() * parameter_count) {
    records_.reserve(scene.materials.size());
    for (const Texture& texture : scene.textures) {
        textures_.push_back(make_texture_record(texture));
    }
    for (const Material& material : scene.materials) {
        const std::span numbers(&texture_numbers_[records_.size() * parameter_count], parameter_count);
        records_.push_back(make_record(material, numbers, warnings));
        traits_ |= records_.back().traits;
        any_absorbing_ |= records_.back().absorption != Rgb(0);
    }
}

MaterialRecord MaterialTable::at(const FacePoint& point) const {
    MaterialRecord record = records_[point.material()];
    for_each_parameter(scene_->materials[point.material()], record,
                       [&](Parameter /*which*/, const auto& parameter, auto& value, float most) {
                           if (parameter.texture != no_texture) {
                               value = within(value_at(parameter, *scene_, point), most);
                           }
                       });
    if (!point.mesh->colors.empty()) {
        record.base_color = within(Rgb(record.base_color * rgb_of(point.value_of(point.mesh->colors))), 1);
    }
    if (record.has(Trait::unlit)) {
        record.base_color = within(Rgb(record.base_color * record.lightmap), 1);
    }
    return record;
}

float MaterialTable::coverage(const FacePoint& point) const {
    const Material& material = scene_->materials[point.material()];
    if (material.alpha_mode == AlphaMode::opaque) {
        return 1;
    }
    float opacity = value_at(material.opacity, *scene_, point);
    if (!point.mesh->colors.empty()) {
        opacity *= point.value_of(point.mesh->colors).a;
    }
    if (material.alpha_mode == AlphaMode::mask) {
        return opacity < material.alpha_cutoff ? 0 : 1;
    }
    return within(opacity, 1);
}

Rgb MaterialTable::emitted(const FacePoint& point) const {
    const Textured<Rgb>& emission = scene_->materials[point.material()].emission;
    return within(value_at(emission, *scene_, point), no_limit) * coverage(point);
}

}  // namespace raykiln
