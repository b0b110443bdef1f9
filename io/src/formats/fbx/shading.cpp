#include "formats/fbx/shading.h"

#include <algorithm>
#include <array>

#include "conventions/phong.h"
#include "formats/fbx/pbr_shaders.h"
#include "raykiln/scene/internal/limits.h"
#include "text/lower_case.h"

namespace raykiln::io::fbx {
namespace {

class ShaderReader {
public:
    ShaderReader(const Object& source, Report& report)
        : source_(source), properties_(source.properties), report_(report) {
        for (const auto& [object, property] : source.connections) {
            if (!property.empty() && object->is_texture()) {
                unused_textures_.try_emplace(property, object);
            }
        }
    }

    Shader read(const std::optional<BlenderVersion>& blender) {
        material().name = source_.name;
        const auto* const pbr = std::ranges::find_if(pbr_shaders, [&](const PbrShader& shader) {
            return properties_.has_own(std::string(shader.prefix).append(shader.base_color));
        });
        if (pbr != pbr_shaders.end()) {
            read_pbr(*pbr);
        } else if (blender && blender->exports_principled()) {
            read_principled();
        } else {
            read_phong();
        }
        warn_of_unused_textures();
        return std::move(result_);
    }

private:
    Material& material() { return result_.material; }

    float limited(double value, double most = 1) {
        constexpr double rounding = 1.001;
        if (!(value >= 0 && value <= most * rounding)) {
            report_.warn("clamped a material's value that is out of range");
        }
        return static_cast<float>(value > 0 ? std::min(value, most) : 0);
    }

    Rgb limited(const V3d& color, double most = 1) {
        return {limited(color.x, most), limited(color.y, most), limited(color.z, most)};
    }

    /// These put the shader's prefix before a name. An empty name stands for what the shader lacks.
    [[nodiscard]] std::string full(std::string_view name) const {
        return name.empty() ? "" : std::string(prefix_).append(name);
    }
    [[nodiscard]] double number(std::string_view name, double fallback) const {
        return properties_.number(full(name), fallback);
    }
    [[nodiscard]] V3d color(std::string_view name, double fallback) const {
        return properties_.vector(full(name), V3d(fallback));
    }

    /// Of several textures for one role, the first counts.
    void take_map(MapRole role, std::string_view property, double strength = 1, bool is_inverted = false) {
        const auto found = unused_textures_.find(full(property));
        if (found == unused_textures_.end()) {
            return;
        }
        const bool is_on = number(std::string(property) + "_on", 1) != 0 &&  // 3ds Max
                           (!property.starts_with("TEX_") ||
                            number("use_" + std::string(property.substr(4)), 1) != 0);  // Stingray
        if (is_on) {
            result_.maps.try_emplace(role,
                                     ShaderMap{found->second,
                                               std::copysign(limited(std::abs(strength), max_normal_scale),
                                                             static_cast<float>(strength)),
                                               is_inverted});
        }
        unused_textures_.erase(found);
    }

    void set_opacity(double opacity) {
        material().opacity = {limited(opacity)};
        material().alpha_mode = material().opacity.factor < 1 ? AlphaMode::blend : AlphaMode::opaque;
    }

    /// A map takes the place of the colour, and keeps the strength.
    void set_emission(const V3d& tint, double strength) {
        material().emission = {limited(tint * strength, max_strength)};
        result_.emission_of_map = Rgb(limited(strength, max_strength));
    }

    void take_classic_maps() {
        take_map(MapRole::color, "DiffuseColor");
        take_map(MapRole::emission, "EmissiveColor");
        take_map(MapRole::emission, "EmissiveFactor");
        take_map(MapRole::specular, "SpecularColor");
        take_map(MapRole::specular, "SpecularFactor");
        take_map(MapRole::opacity, "TransparentColor");
        take_map(MapRole::opacity, "TransparencyFactor");
        // Programs hand over height maps as normals too. Only Blender's factor is meant for both.
        take_map(MapRole::bump, "NormalMap", result_.is_principled ? number("BumpFactor", 1) : 1);
        take_map(MapRole::bump, "Bump", number("BumpFactor", 1));
    }

    /// Blender stores its inputs in Phong's fields, each by a rule of its own.
    void read_principled() {
        constexpr double largest_exponent = 100;
        result_.is_principled = true;
        material().base_color = {limited(color("DiffuseColor", 0.8))};
        material().metallic = {limited(number("ReflectionFactor", 0))};
        material().roughness = {roughness_of_blender_exponent(
            limited(number("Shininess", 20), largest_exponent), largest_exponent)};
        material().emits_from_back = true;
        set_specular_level(material(), Rgb(limited(2 * number("SpecularFactor", 0.25))));
        set_emission(color("EmissiveColor", 0), number("EmissiveFactor", 1));
        if (!unused_textures_.contains("EmissiveColor")) {  // Then a map can only be of the strength.
            result_.emission_of_map = limited(color("EmissiveColor", 0), max_strength);
        }
        set_opacity(1 - number("TransparencyFactor", 0));
        take_classic_maps();
        take_map(MapRole::roughness, "Shininess");
        take_map(MapRole::roughness, "ShininessExponent");
        take_map(MapRole::metallic, "ReflectionFactor");
    }

    void read_phong() {
        material().base_color = {limited(color("DiffuseColor", 0.8) * number("DiffuseFactor", 1))};
        set_emission(color("EmissiveColor", 0), number("EmissiveFactor", 1));
        // 3ds Max leaves the factor at 0 when a map gives the light.
        result_.emission_of_map = result_.emission_of_map == Rgb(0) ? Rgb(1) : result_.emission_of_map;
        take_classic_maps();
        const float exponent = limited(
            number(properties_.has_own("Shininess") ? "Shininess" : "ShininessExponent", 0), max_strength);
        if (exponent > 0 && lower_case(std::string(text_of(source_["ShadingModel"]))) != "lambert") {
            const Rgb highlight = limited(
                color("SpecularColor", 0.2) * std::min(number("SpecularFactor", 1), 1.0), max_strength);
            add_highlight(material(), highlight / std::max(largest_component(highlight), 1.0F), exponent);
        }
        // Programs disagree on the two factors of transparency, but most write their result too.
        const double transparency =
            number("TransparencyFactor", 0) * color("TransparentColor", 0).dot(V3d(1)) / 3;
        const double opacity = properties_.has_own("Opacity") ? number("Opacity", 1) : 1 - transparency;
        if (opacity == 0 && !result_.maps.contains(MapRole::opacity)) {
            report_.warn("took an opacity of 0 to mean opaque, as some exporters do");
        }
        set_opacity(opacity == 0 ? 1 : opacity);
    }

    void read_pbr(const PbrShader& shader) {
        prefix_ = shader.prefix;
        // The switch is 1 for glossiness in both of 3ds Max's shaders, and 0 or 2 for roughness.
        const bool is_glossiness = number(shader.glossiness_switch, 0) == 1;
        const float roughness = limited(number(shader.roughness, 0.5));
        const float transmission = limited(number(shader.transmission, 0));
        const V3d surface = color(shader.base_color, 0.8) * number(shader.base_weight, 1);
        material().base_color = {
            limited(surface * (1 - transmission) + color(shader.transmission_color, 1) * transmission)};
        material().metallic = {limited(number(shader.metalness, 0))};
        material().roughness = {is_glossiness ? 1 - roughness : roughness};
        material().specular = {limited(number(shader.specular_weight, 1))};
        material().specular_color = {limited(color(shader.specular_color, 1))};
        material().ior = {std::max(limited(number(shader.ior, 1.5), max_ior), 1.0F)};
        material().transmission = {transmission};
        material().thin = number(shader.thin_walled, 0) != 0;
        material().clearcoat = {limited(number(shader.coat, 0))};
        material().clearcoat_roughness = {limited(number(shader.coat_roughness, 0))};
        set_emission(color(shader.emission_color, 0), number(shader.emission_weight, 1));
        set_opacity(color(shader.opacity, 1).dot(V3d(1)) / 3);
        take_map(MapRole::color, shader.base_color_map);
        take_map(MapRole::metallic, shader.metalness_map);
        take_map(MapRole::roughness, shader.roughness_map, 1, is_glossiness);
        take_map(MapRole::emission, shader.emission_map);
        take_map(MapRole::opacity, shader.opacity_map);
        take_map(MapRole::bump, shader.normal_map, number(shader.normal_strength, 1));
        if (properties_.has_own(full("glossiness"))) {
            read_specular_glossiness(is_glossiness);
        }
        prefix_ = {};
        take_classic_maps();  // Exporters repeat some maps there, or name them only there.
    }

    /// 3ds Max's variant that gives the reflectance itself, in place of a metalness.
    void read_specular_glossiness(bool is_glossiness) {
        const float value = limited(number("glossiness", 0.5));
        material().roughness = {is_glossiness ? 1 - value : value};
        material().specular_color = {limited(color("Specular", default_reflectance)) / default_reflectance};
        take_map(MapRole::roughness, "glossiness_map", 1, is_glossiness);
        take_map(MapRole::specular, "specular_map");
        result_.specular_of_map = Rgb(1 / default_reflectance);
    }

    /// Occlusion, ambient and reflection maps stand in for light that we trace.
    void warn_of_unused_textures() {
        constexpr auto needless = std::to_array<std::string_view>(
            {"Ambient", "ReflectionColor", "ao_map", "TEX_global", "TEX_brdf"});
        for (const auto& [property, texture] : unused_textures_) {
            if (std::ranges::none_of(needless, [name = property](std::string_view part) {
                    return name.find(part) != std::string_view::npos;
                })) {
                report_.warn("ignored a material's map for " + quote(property));
            }
        }
    }

    const Object& source_;
    const Properties& properties_;
    Report& report_;
    std::string_view prefix_;
    std::map<std::string_view, const Object*> unused_textures_;
    Shader result_;
};

}  // namespace

Shader read_shader(const Object& material, Document& document) {
    return ShaderReader(material, document.report()).read(document.blender());
}

}  // namespace raykiln::io::fbx
