#include "material_table.h"

#include <algorithm>
#include <limits>
#include <string>

#include "texture_lookup.h"

namespace raykiln {
namespace {

constexpr float no_limit = std::numeric_limits<float>::infinity();

/// NaN gives 0.
float within(float value, float most) { return value > 0 ? std::min(value, most) : 0; }

Rgb within(const Rgb& value, float most) {
    return {within(value.x, most), within(value.y, most), within(value.z, most)};
}

/// Calls `visit(parameter, its place in the record, its largest value)` for all that the record holds as is.
template <class Visit>
void for_each_parameter(const Material& material, MaterialRecord& record, Visit visit) {
    visit(material.base_color, record.base_color, 1);
    visit(material.emission, record.emission, no_limit);
    visit(material.metallic, record.metallic, 1);
    visit(material.roughness, record.roughness, 1);
    visit(material.specular, record.specular, 1);
    visit(material.specular_color, record.specular_color, std::numeric_limits<float>::max());
    visit(material.ior, record.ior, max_ior);
    visit(material.transmission, record.transmission, 1);
    visit(material.clearcoat, record.clearcoat, 1);
    visit(material.clearcoat_roughness, record.clearcoat_roughness, 1);
}

/// Whether two uses of an image differ at most in their channel.
bool filter_alike(const ImageTexture& a, const ImageTexture& b) {
    return a.image == b.image && a.srgb == b.srgb && a.filter == b.filter && a.wrap_u == b.wrap_u &&
           a.wrap_v == b.wrap_v && a.second_uvs == b.second_uvs && a.image_from_uv == b.image_from_uv;
}

/// The values of parameters at one point.
class ParameterReader {
public:
    ParameterReader(const std::vector<Texture>& textures, const FacePoint& point)
        : textures_(textures), point_(point), uv_(point.value_of(point.mesh->uvs)) {}

    Rgb operator()(const Textured<Rgb>& parameter) {
        return parameter.texture == no_texture ? parameter.factor
                                               : Rgb(parameter.factor * rgb_of(texel(parameter.texture)));
    }

    float operator()(const Textured<float>& parameter) {
        if (parameter.texture == no_texture) {
            return parameter.factor;
        }
        const auto* image = std::get_if<ImageTexture>(&textures_[parameter.texture]);
        const Channel channel = image != nullptr ? image->channel : Channel::red;
        return parameter.factor * texel(parameter.texture)[static_cast<int>(channel)];
    }

    V3f normal(const Textured<float>& map) {
        if (map.texture == no_texture) {
            return V3f(0);
        }
        const V3f normal = rgb_of(texel(map.texture)) * 2 - Rgb(1);
        return {normal.x * map.factor, normal.y * map.factor, normal.z};
    }

private:
    /// Metallic and roughness mostly share an image, which is then filtered once.
    const Rgba& texel(std::uint32_t number) {
        const Texture& texture = textures_[number];
        const auto* image = std::get_if<ImageTexture>(&texture);
        if (image == nullptr || last_image_ == nullptr || !filter_alike(*image, *last_image_)) {
            last_texel_ =
                look_up(texture, uses_second_uvs(texture) ? point_.value_of(point_.mesh->second_uvs) : uv_);
            last_image_ = image;
        }
        return last_texel_;
    }

    const std::vector<Texture>& textures_;
    const FacePoint& point_;
    V2f uv_;
    const ImageTexture* last_image_ = nullptr;
    Rgba last_texel_{0};
};

/// Throws `Error` for a texture that the scene does not have.
template <class T>
bool is_textured(const Textured<T>& parameter, const Scene& scene) {
    if (parameter.texture != no_texture && parameter.texture >= scene.textures.size()) {
        throw Error("a material uses texture " + std::to_string(parameter.texture) +
                    ", which the scene does not have");
    }
    return parameter.texture != no_texture;
}

std::uint32_t bit_if(bool condition, Trait trait) {
    return condition ? static_cast<std::uint32_t>(trait) : 0;
}

MaterialRecord make_record(const Material& material, const Scene& scene, Warnings& warnings) {
    MaterialRecord record{.absorption = within(material.absorption, std::numeric_limits<float>::max())};
    bool textured = is_textured(material.lightmap, scene);
    bool clamped = record.absorption != material.absorption;
    const auto read_factor = [&](const auto& parameter, auto& value, float most) {
        value = within(parameter.factor, most);
        clamped |= value != parameter.factor;
        textured |= is_textured(parameter, scene);
    };
    for_each_parameter(material, record, read_factor);
    if (clamped) {
        warnings.add("a material has a value outside its physical range, which was clamped");
    }
    // The opacity is read by the hit filter, not for shading.
    is_textured(material.opacity, scene);
    record.ior = std::max(record.ior, 1 / max_ior);

    if (material.thin || record.transmission == 0) {
        record.absorption = Rgb(0);
    }

    const bool lit = material.shading == Shading::lit;
    if (!lit) {
        record.base_color = within(Rgb(record.base_color * material.lightmap.factor), 1);
    }
    const bool layered =
        std::max({record.specular, record.metallic, record.transmission, record.clearcoat}) > 0;
    bool mapped = is_textured(material.normal_map, scene);
    mapped |= is_textured(material.clearcoat_normal_map, scene);
    record.traits = bit_if(lit && layered, Trait::layered) | bit_if(textured || mapped, Trait::textured) |
                    bit_if(lit && mapped, Trait::normal_mapped) | bit_if(!lit, Trait::unlit) |
                    bit_if(material.emits_from_back, Trait::emits_from_back) |
                    bit_if(material.thin, Trait::thin);
    return record;
}

}  // namespace

MaterialTable::MaterialTable(const Scene& scene, Warnings& warnings) : scene_(&scene) {
    for (const Texture& texture : scene.textures) {
        check_texture(texture);
    }
    for (const Material& material : scene.materials) {
        records_.push_back(make_record(material, scene, warnings));
        traits_ |= records_.back().traits;
        any_absorbing_ |= records_.back().absorption != Rgb(0);
    }
}

MaterialRecord MaterialTable::at(const FacePoint& point) const {
    const Material& material = scene_->materials[point.material()];
    MaterialRecord record = records_[point.material()];
    ParameterReader read(scene_->textures, point);
    if (record.has(Trait::unlit)) {
        record.base_color = within(read(material.base_color), 1) * read(material.lightmap);
        record.emission = within(read(material.emission), no_limit);
    } else if (record.has(Trait::textured)) {
        for_each_parameter(material, record, [&](const auto& parameter, auto& value, float most) {
            if (parameter.texture != no_texture) {
                value = within(read(parameter), most);
            }
        });
        record.ior = std::max(record.ior, 1 / max_ior);
        record.normal = read.normal(material.normal_map);
        record.clearcoat_normal = read.normal(material.clearcoat_normal_map);
    }
    if (!point.mesh->colors.empty()) {
        record.base_color *= rgb_of(point.value_of(point.mesh->colors));
    }
    record.base_color = within(record.base_color, 1);
    return record;
}

float MaterialTable::coverage(const FacePoint& point) const {
    const Material& material = scene_->materials[point.material()];
    if (material.alpha_mode == AlphaMode::opaque) {
        return 1;
    }
    float opacity = ParameterReader(scene_->textures, point)(material.opacity);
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
    return within(ParameterReader(scene_->textures, point)(emission), no_limit) * coverage(point);
}

}  // namespace raykiln
