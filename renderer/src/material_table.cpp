#include "material_table.h"

#include <algorithm>
#include <array>
#include <limits>
#include <string>

#include "texture_lookup.h"

namespace raykiln {
namespace {

constexpr float no_limit = std::numeric_limits<float>::infinity();

/// Far beyond any real index, and safe to square and to invert.
constexpr float max_ior = 1000;

/// Gives the values of parameters within their ranges, and notes whether any was outside.
class ParameterReader {
public:
    /// Without textures, it reads the factors alone.
    ParameterReader(const std::vector<Texture>* textures, V2f uv) : textures_(textures), uv_(uv) {}

    float operator()(const Textured<float>& parameter, float low = 0, float high = 1) {
        return within(parameter.factor * tint(parameter.texture).x, low, high);
    }

    Rgb operator()(const Textured<Rgb>& parameter, float high = 1) {
        const Rgb value = parameter.factor * tint(parameter.texture);
        return {within(value.x, 0, high), within(value.y, 0, high), within(value.z, 0, high)};
    }

    [[nodiscard]] bool clamped() const { return clamped_; }

private:
    [[nodiscard]] Rgb tint(std::uint32_t texture) const {
        return texture == no_texture || textures_ == nullptr ? Rgb(1) : look_up((*textures_)[texture], uv_);
    }

    float within(float value, float low, float high) {
        const float result = value > low ? std::min(value, high) : low;
        clamped_ |= result != value;
        return result;
    }

    const std::vector<Texture>* textures_;
    V2f uv_;
    bool clamped_ = false;
};

MaterialRecord read_record(const Material& material, ParameterReader& read) {
    MaterialRecord record{.base_color = read(material.base_color),
                          .emission = read(material.emission, no_limit),
                          .specular = read(material.specular),
                          .metallic = read(material.metallic),
                          .transmission = read(material.transmission)};
    if (record.specular > 0 || record.metallic > 0 || record.transmission > 0) {
        record.layered = 1;
        record.roughness = read(material.roughness);
        record.ior = std::max(read(material.ior, 0, no_limit), 1 / max_ior);
        record.ior = std::min(record.ior, max_ior);
        const float amplitude = (record.ior - 1) / (record.ior + 1);
        const Rgb f0 = read(material.specular_color, no_limit) * (amplitude * amplitude);
        record.coat_f0 = {std::min(f0.x, 1.0F), std::min(f0.y, 1.0F), std::min(f0.z, 1.0F)};
    }
    return record;
}

/// Throws `Error` for a texture that the scene does not have.
bool uses_textures(const Material& material, std::size_t texture_count) {
    bool used = false;
    for (const std::uint32_t texture :
         {material.base_color.texture, material.metallic.texture, material.roughness.texture,
          material.emission.texture, material.specular.texture, material.specular_color.texture,
          material.ior.texture, material.transmission.texture}) {
        if (texture != no_texture && texture >= texture_count) {
            throw Error("a material uses texture " + std::to_string(texture) +
                        ", which the scene does not have");
        }
        used |= texture != no_texture;
    }
    return used;
}

}  // namespace

MaterialTable::MaterialTable(const Scene& scene, Warnings& warnings) : scene_(&scene) {
    for (const Texture& texture : scene.textures) {
        check_texture(texture);
    }
    for (const Material& material : scene.materials) {
        ParameterReader read(nullptr, V2f(0));
        MaterialRecord& record = records_.emplace_back(read_record(material, read));
        record.textured = uses_textures(material, scene.textures.size()) ? 1 : 0;
        any_layered_ |= record.layered != 0;
        if (read.clamped()) {
            warnings.add("a material has a value outside its physical range, which was clamped");
        }
    }
}

MaterialRecord MaterialTable::at(std::uint32_t material, V2f uv) const {
    ParameterReader read(&scene_->textures, uv);
    return read_record(scene_->materials[material], read);
}

}  // namespace raykiln
