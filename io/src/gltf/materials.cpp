#include "gltf/materials.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "raykiln/scene/internal/limits.h"

namespace raykiln::io::gltf {
namespace {

class MaterialReader {
public:
    MaterialReader(const tinygltf::Material& source, Maps& maps, std::vector<int>& uv_sets, Report& report)
        : source_(source), maps_(maps), uv_sets_(uv_sets), report_(report) {}

    Material read(AlphaMode alpha_mode) {
        material_.alpha_mode = alpha_mode;
        material_.alpha_cutoff = limited(source_.alphaCutoff, "alphaCutoff", 0, max_strength);
        const tinygltf::PbrMetallicRoughness& pbr = source_.pbrMetallicRoughness;
        if (extension("unlit") != nullptr) {
            material_.shading = Shading::unlit;
            read_base(pbr.baseColorFactor, map_of(pbr.baseColorTexture));
        } else {
            // First, so that it gets the set of coordinates from which missing tangents are derived.
            material_.normal_map = normal_map(source_.normalTexture.scale, map_of(source_.normalTexture));
            if (const tinygltf::Value* gloss = extension("pbrSpecularGlossiness")) {
                read_specular_glossiness(gloss);
            } else {
                read_metallic_roughness(pbr);
            }
            read_emission();
            read_transmission();
            read_clearcoat();
        }
        // Light must find its way out of a solid.
        const bool is_solid = material_.transmission.factor > 0 && !material_.thin;
        material_.visibility.back = source_.doubleSided || is_solid;
        material_.emits_from_back = source_.doubleSided;
        return material_;
    }

private:
    const tinygltf::Value* extension(const std::string& name) const {
        return find(source_.extensions, "KHR_materials_" + name);
    }

    float limited(double value, std::string_view name, float low = 0, float high = 1) {
        // Exporters' rounding takes values a little past their ends, which is not worth a warning.
        constexpr double slack = 1e-4;
        if (value < low - slack || value > high + slack) {
            report_.warn(fmt::format("clamped a material's {} to the range from {} to {}", name, low, high));
        }
        return static_cast<float>(std::clamp<double>(value, low, high));
    }

    Rgb limited(const std::vector<double>& color, std::string_view name, float high = 1) {
        return {limited(color[0], name, 0, high), limited(color[1], name, 0, high),
                limited(color[2], name, 0, high)};
    }

    Textured<float> number(float factor, const Map& map, Channel channel) {
        return {factor, factor != 0 ? maps_.add_number(map, channel, uv_sets_) : no_texture};
    }

    Textured<Rgb> color(const Rgb& factor, const Map& map) {
        return {factor, factor != Rgb(0) ? maps_.add_color(map, uv_sets_) : no_texture};
    }

    /// The members `name`Factor and `name`Texture of an extension.
    Textured<float> number(const tinygltf::Value* owner, const std::string& name, double fallback,
                           Channel channel) {
        return number(limited(number_or(find(owner, name + "Factor"), fallback), name + "Factor"),
                      map_of(owner, name + "Texture"), channel);
    }

    Textured<float> normal_map(double scale, const Map& map) {
        return number(limited(scale, "normal scale", -max_normal_scale, max_normal_scale), map, Channel::red);
    }

    void read_base(const std::vector<double>& factor, const Map& map) {
        material_.base_color = color(limited(factor, "base colour"), map);
        if (material_.alpha_mode != AlphaMode::opaque) {
            material_.opacity = number(limited(factor[3], "alpha"), map, Channel::alpha);
        }
    }

    void read_metallic_roughness(const tinygltf::PbrMetallicRoughness& pbr) {
        read_base(pbr.baseColorFactor, map_of(pbr.baseColorTexture));
        const Map map = map_of(pbr.metallicRoughnessTexture);
        material_.metallic = number(limited(pbr.metallicFactor, "metallicFactor"), map, Channel::blue);
        material_.roughness = number(limited(pbr.roughnessFactor, "roughnessFactor"), map, Channel::green);

        const tinygltf::Value* specular = extension("specular");
        material_.specular = number(specular, "specular", 1, Channel::alpha);
        material_.specular_color = color(limited(numbers_or(find(specular, "specularColorFactor"), {1, 1, 1}),
                                                 "specularColorFactor", max_strength),
                                         map_of(specular, "specularColorTexture"));
        // 0 stands for infinity.
        const double ior = number_or(find(extension("ior"), "ior"), 1.5);
        material_.ior = {ior == 0 ? max_ior : limited(ior, "ior", min_ior, max_ior)};
    }

    /// A dielectric whose reflectance at normal incidence is the specular colour.
    void read_specular_glossiness(const tinygltf::Value* model) {
        read_base(numbers_or(find(model, "diffuseFactor"), {1, 1, 1, 1}), map_of(model, "diffuseTexture"));
        const Map map = map_of(model, "specularGlossinessTexture");
        const Rgb reflectance =
            limited(numbers_or(find(model, "specularFactor"), {1, 1, 1}), "specularFactor");
        material_.specular = {1};
        material_.specular_color = color(reflectance / default_reflectance, map);
        const float gloss = limited(number_or(find(model, "glossinessFactor"), 1), "glossinessFactor");
        const std::uint32_t texture = maps_.add_roughness(map, gloss, uv_sets_);
        material_.roughness = {texture != no_texture ? 1 : 1 - gloss, texture};
    }

    void read_emission() {
        const double strength = number_or(find(extension("emissive_strength"), "emissiveStrength"), 1);
        std::vector<double> radiance = source_.emissiveFactor;
        radiance.resize(3);
        for (double& value : radiance) {
            value *= strength;
        }
        material_.emission =
            color(limited(radiance, "emission", max_strength), map_of(source_.emissiveTexture));
    }

    /// The thickness tells only whether there is a volume: a ray measures its own way through.
    void read_transmission() {
        material_.transmission = number(extension("transmission"), "transmission", 0, Channel::red);
        if (material_.transmission.factor == 0) {
            return;
        }
        const tinygltf::Value* volume = extension("volume");
        material_.thin = number_or(find(volume, "thicknessFactor"), 0) <= 0;
        const double distance = number_or(find(volume, "attenuationDistance"), 0);
        if (!material_.thin && distance > 0) {
            constexpr float darkest = 1e-30F;  // Keeps the logarithm of black finite.
            const Rgb left =
                limited(numbers_or(find(volume, "attenuationColor"), {1, 1, 1}), "attenuationColor");
            for (int i = 0; i < 3; ++i) {
                material_.absorption[i] = static_cast<float>(
                    std::min<double>(std::log(1 / std::max(left[i], darkest)) / distance, max_strength));
            }
        }
    }

    void read_clearcoat() {
        const tinygltf::Value* coat = extension("clearcoat");
        material_.clearcoat = number(coat, "clearcoat", 0, Channel::red);
        if (material_.clearcoat.factor > 0) {
            material_.clearcoat_roughness = number(coat, "clearcoatRoughness", 0, Channel::green);
            material_.clearcoat_normal_map =
                normal_map(number_or(find(find(coat, "clearcoatNormalTexture"), "scale"), 1),
                           map_of(coat, "clearcoatNormalTexture"));
        }
    }

    const tinygltf::Material& source_;
    Maps& maps_;
    std::vector<int>& uv_sets_;
    Report& report_;
    Material material_;
};

AlphaMode alpha_mode_of(const tinygltf::Material& material, int index, const Document& document) {
    if (material.alphaMode == "MASK") {
        return AlphaMode::mask;
    }
    if (material.alphaMode == "BLEND") {
        return AlphaMode::blend;
    }
    if (material.alphaMode != "OPAQUE") {
        document.fail("materials", index, "unknown alpha mode " + quote(material.alphaMode));
    }
    return AlphaMode::opaque;
}

}  // namespace

const MaterialUse& Materials::use(int material) {
    const auto [entry, is_new] = uses_.try_emplace(material);
    MaterialUse& use = entry->second;
    if (is_new) {
        const tinygltf::Material fallback;
        const tinygltf::Material& source = material >= 0 ? document_.model().materials[material] : fallback;
        use.index = static_cast<std::uint32_t>(scene_.materials.size());
        const Material& added =
            scene_.materials.emplace_back(MaterialReader(source, maps_, use.uv_sets, report_)
                                              .read(alpha_mode_of(source, material, document_)));
        use.has_normal_map =
            added.normal_map.texture != no_texture || added.clearcoat_normal_map.texture != no_texture;
    }
    return use;
}

void Materials::decode_images() {
    maps_.decode_images();
    const auto is_lost = [&](std::uint32_t texture) {
        return texture != no_texture && !std::get<ImageTexture>(scene_.textures[texture]).image;
    };
    // Grey is no direction, and would make a surface glow or fade.
    for (Material& material : scene_.materials) {
        for (Textured<float>* value :
             {&material.normal_map, &material.clearcoat_normal_map, &material.opacity}) {
            value->texture = is_lost(value->texture) ? no_texture : value->texture;
        }
        if (is_lost(material.emission.texture)) {
            material.emission = {Rgb(0)};
        }
    }
}

}  // namespace raykiln::io::gltf
