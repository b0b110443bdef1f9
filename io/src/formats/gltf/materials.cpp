#include "formats/gltf/materials.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>
#include <utility>
#include <variant>

#include "conventions/scattering_albedo.h"
#include "raykiln/scene/internal/limits.h"
#include "text/text_lines.h"

namespace raykiln::io::gltf {
namespace {

constexpr std::string_view extension_prefix = "KHR_materials_";

struct Range {
    float low = 0;
    float high = 1;
};

/// A factor and a texture that map straight onto a member of `Material`.
struct Parameter {
    /// The object that has them: an extension without `extension_prefix`, "pbrMetallicRoughness", or the
    /// material itself if empty.
    std::string_view owner;
    /// Paths from the owner.
    std::string_view factor;
    std::string_view texture;
    /// For a colour, of each component.
    double fallback;
    std::variant<Textured<float> Material::*, Textured<Rgb> Material::*> member;
    /// Of a number. A colour takes all three, as sRGB.
    Channel channel = Channel::red;
    Range range{};
    /// An earlier parameter that switches this one off by being 0.
    Textured<float> Material::*needs = nullptr;
};

constexpr std::string_view pbr = "pbrMetallicRoughness";
constexpr Range normal_scales{-max_normal_scale, max_normal_scale};
constexpr Range strengths{0, max_strength};

// clang-format off
constexpr Parameter normal_map{"", "normalTexture/scale", "normalTexture", 1, &Material::normal_map, Channel::red, normal_scales};

/// Those that KHR_materials_pbrSpecularGlossiness replaces.
constexpr std::array metallic_roughness_parameters{
    Parameter{pbr, "metallicFactor", "metallicRoughnessTexture", 1, &Material::metallic, Channel::blue},
    Parameter{pbr, "roughnessFactor", "metallicRoughnessTexture", 1, &Material::roughness, Channel::green},
    Parameter{"specular", "specularFactor", "specularTexture", 1, &Material::specular, Channel::alpha},
    Parameter{"specular", "specularColorFactor", "specularColorTexture", 1, &Material::specular_color, {}, strengths},
};

/// Those of any material that is lit.
constexpr std::array layer_parameters{
    Parameter{"transmission", "transmissionFactor", "transmissionTexture", 0, &Material::transmission, Channel::red},
    Parameter{"clearcoat", "clearcoatFactor", "clearcoatTexture", 0, &Material::clearcoat, Channel::red},
    Parameter{"clearcoat", "clearcoatRoughnessFactor", "clearcoatRoughnessTexture", 0, &Material::clearcoat_roughness, Channel::green, {}, &Material::clearcoat},
    Parameter{"clearcoat", "clearcoatNormalTexture/scale", "clearcoatNormalTexture", 1, &Material::clearcoat_normal_map, Channel::red, normal_scales, &Material::clearcoat},
    Parameter{"sheen", "sheenColorFactor", "sheenColorTexture", 0, &Material::sheen_color},
    Parameter{"sheen", "sheenRoughnessFactor", "sheenRoughnessTexture", 0, &Material::sheen_roughness, Channel::alpha},
    Parameter{"iridescence", "iridescenceFactor", "iridescenceTexture", 0, &Material::iridescence, Channel::red},
    Parameter{"anisotropy", "anisotropyStrength", "anisotropyTexture", 0, &Material::anisotropy, Channel::blue},
    Parameter{"diffuse_transmission", "diffuseTransmissionFactor", "diffuseTransmissionTexture", 0, &Material::diffuse_transmission, Channel::alpha},
    Parameter{"diffuse_transmission", "diffuseTransmissionColorFactor", "diffuseTransmissionColorTexture", 1, &Material::diffuse_transmission_color, {}, {}, &Material::diffuse_transmission},
};
// clang-format on

AlphaMode read_alpha_mode(const JsonValue& material) {
    const std::string_view mode = material["alphaMode"].text("OPAQUE");
    if (!is_one_of(mode, {"OPAQUE", "MASK", "BLEND"})) {
        material.fail("unknown alpha mode " + quote(mode));
    }
    return mode == "MASK" ? AlphaMode::mask : mode == "BLEND" ? AlphaMode::blend : AlphaMode::opaque;
}

struct Scatter {
    /// The share of the extinction that is scattering.
    Rgb albedo{0};
    float anisotropy = 0;
};

class MaterialReader {
public:
    /// An absent `source` is glTF's default material.
    MaterialReader(const JsonValue& source, Textures& textures, std::vector<int>& uv_sets, Report& report)
        : source_(source), textures_(textures), uv_sets_(uv_sets), report_(report) {}

    Material read() {
        material_.name = source_.name();
        material_.alpha_mode = read_alpha_mode(source_);
        material_.alpha_cutoff = limited(source_["alphaCutoff"].number(0.5), "alphaCutoff", strengths);
        if (owner("unlit")) {
            material_.shading = Shading::unlit;
            read_base(owner(pbr), "baseColorFactor", "baseColorTexture");
        } else {
            // First, so that it is sure to get one of the two sets of coordinates.
            read_parameters({&normal_map, 1});
            if (const JsonValue gloss = owner("pbrSpecularGlossiness")) {
                read_specular_glossiness(gloss);
            } else {
                read_metallic_roughness();
            }
            read_emission();
            read_parameters(layer_parameters);
            read_film();
            read_grain();
            read_volume();
        }
        if (material_.transmission.factor > 0 && material_.specular.factor == 0) {
            // For glass, our 0 stands for Fresnel's own reflection.
            material_.specular.factor = std::numeric_limits<float>::min();
        }
        // Light must find its way out of a solid.
        const bool is_solid = material_.transmission.factor > 0 && !material_.thin;
        material_.emits_from_back = source_["doubleSided"].flag();
        material_.visibility.back = material_.emits_from_back || is_solid;
        return material_;
    }

private:
    /// See `Parameter::owner`.
    [[nodiscard]] JsonValue owner(std::string_view name) const {
        return name.empty()  ? source_
               : name == pbr ? source_[pbr]
                             : source_["extensions"][std::string(extension_prefix).append(name)];
    }

    float limited(double value, std::string_view name, Range range = {}) {
        // Exporters' rounding takes values a little past their ends, which is not worth a warning.
        constexpr double slack = 1e-4;
        if (value < range.low - slack || value > range.high + slack) {
            report_.warn(fmt::format("clamped a material's {} to the range from {} to {}", name, range.low,
                                     range.high));
        }
        return static_cast<float>(std::clamp<double>(value, range.low, range.high));
    }

    Rgb limited(const V3d& color, std::string_view name, Range range = {}) {
        return {limited(color.x, name, range), limited(color.y, name, range), limited(color.z, name, range)};
    }

    Textured<float> number(float factor, const JsonValue& texture, Channel channel) {
        return {factor, factor != 0 ? textures_.add_number(texture, channel, uv_sets_) : no_texture};
    }

    Textured<Rgb> color(const Rgb& factor, const JsonValue& texture) {
        return {factor, factor != Rgb(0) ? textures_.add_color(texture, uv_sets_) : no_texture};
    }

    void read_parameters(std::span<const Parameter> parameters) {
        for (const Parameter& p : parameters) {
            if (p.needs != nullptr && (material_.*p.needs).factor == 0) {
                continue;
            }
            const JsonValue factor = owner(p.owner)[p.factor];
            const JsonValue texture = owner(p.owner)[p.texture];
            if (const auto* member = std::get_if<Textured<float> Material::*>(&p.member)) {
                material_.** member =
                    number(limited(factor.number(p.fallback), p.factor, p.range), texture, p.channel);
            } else {
                material_.*std::get<Textured<Rgb> Material::*>(p.member) =
                    color(limited(factor.vector(V3d(p.fallback)), p.factor, p.range), texture);
            }
        }
    }

    /// One factor and one texture hold both the colour and the opacity.
    void read_base(const JsonValue& model, std::string_view factor_key, std::string_view texture_key) {
        const Imath::V4d factor = model[factor_key].vector(Imath::V4d(1));
        const JsonValue texture = model[texture_key];
        material_.base_color = color(limited(V3d(factor.x, factor.y, factor.z), "base colour"), texture);
        if (material_.alpha_mode != AlphaMode::opaque) {
            material_.opacity = number(limited(factor.w, "alpha"), texture, Channel::alpha);
        }
    }

    void read_metallic_roughness() {
        read_base(owner(pbr), "baseColorFactor", "baseColorTexture");
        read_parameters(metallic_roughness_parameters);
        const double ior = owner("ior")["ior"].number(1.5);  // 0 stands for infinity.
        material_.ior = {ior == 0 ? max_ior : limited(ior, "ior", {min_ior, max_ior})};
    }

    /// A dielectric whose reflectance at normal incidence is the specular colour.
    void read_specular_glossiness(const JsonValue& model) {
        read_base(model, "diffuseFactor", "diffuseTexture");
        const JsonValue info = model["specularGlossinessTexture"];
        const Rgb reflectance = limited(model["specularFactor"].vector(V3d(1)), "specularFactor");
        material_.specular = {1};
        material_.specular_color = color(reflectance / default_reflectance, info);
        const float gloss = limited(model["glossinessFactor"].number(1), "glossinessFactor");
        const std::uint32_t texture = textures_.add_roughness(info, gloss, uv_sets_);
        material_.roughness = {texture != no_texture ? 1 : 1 - gloss, texture};
    }

    void read_emission() {
        const double strength = owner("emissive_strength")["emissiveStrength"].number(1);
        const V3d radiance = source_["emissiveFactor"].vector(V3d(0)) * strength;
        material_.emission = color(limited(radiance, "emission", strengths), source_["emissiveTexture"]);
    }

    void read_film() {
        if (material_.iridescence.factor > 0) {
            const JsonValue film = owner("iridescence");
            const auto thickness = [&](std::string_view key, double fallback) {
                return limited(film[key].number(fallback), key, {0, max_film_nanometres});
            };
            material_.iridescence_ior =
                limited(film["iridescenceIor"].number(1.3), "iridescenceIor", {min_ior, max_ior});
            material_.iridescence_thinnest = thickness("iridescenceThicknessMinimum", 100);
            material_.iridescence_thickest = thickness("iridescenceThicknessMaximum", 400);
            material_.iridescence_blend = number(1, film["iridescenceThicknessTexture"], Channel::green);
        }
    }

    void read_grain() {
        if (material_.anisotropy.factor > 0) {
            const JsonValue grain = owner("anisotropy");
            const double turns = grain["anisotropyRotation"].number() / (2 * std::numbers::pi);
            material_.anisotropy_direction = {
                static_cast<float>(360 * std::remainder(turns, 1)),
                textures_.add_number(grain["anisotropyTexture"], Channel::red, uv_sets_)};
            report_.warn("ignored the anisotropy of a material that transmits",
                         material_.transmission.factor > 0 ? 1 : 0);
        }
    }

    /// The thickness tells only whether there is a volume: a ray measures its own way through.
    void read_volume() {
        const JsonValue volume = owner("volume");
        const bool has_volume = volume["thicknessFactor"].number() > 0;
        const Scatter scatter = read_scatter();
        const bool scatters = scatter.albedo != Rgb(0);
        if (has_volume && scatters && material_.transmission.factor == 0 &&
            material_.diffuse_transmission.factor > 0) {
            transmit_in_place_of_diffuse_transmission();
        }
        const bool transmits = material_.transmission.factor > 0;
        report_.warn("ignored the attenuation behind a diffuse transmission that does not scatter",
                     !transmits && has_volume && material_.diffuse_transmission.factor > 0 &&
                             read_extinction(volume) != Rgb(0)
                         ? 1
                         : 0);
        material_.thin = transmits && !has_volume;
        if (transmits && has_volume) {
            material_.dispersion =
                limited(owner("dispersion")["dispersion"].number(), "dispersion", {0, max_dispersion});
        }
        const Rgb extinction = transmits && has_volume ? read_extinction(volume) : Rgb(0);
        material_.scattering = extinction * scatter.albedo;
        material_.absorption = extinction - material_.scattering;
        if (material_.scattering != Rgb(0)) {
            material_.scattering_anisotropy = scatter.anisotropy;
        } else if (scatters) {
            report_.warn(
                "ignored a material's scattering, which needs transmission and a volume that attenuates");
        }
    }

    Rgb read_extinction(const JsonValue& volume) {
        constexpr float darkest = 1e-30F;  // Keeps the logarithm of black finite.
        Rgb extinction(0);
        if (const double distance = volume["attenuationDistance"].number(); distance > 0) {
            const Rgb left = limited(volume["attenuationColor"].vector(V3d(1)), "attenuationColor");
            for (int i = 0; i < 3; ++i) {
                extinction[i] = static_cast<float>(
                    std::min<double>(std::log(1 / std::max(left[i], darkest)) / distance, max_strength));
            }
        }
        return extinction;
    }

    /// Two drafts describe it: KHR_materials_volume_scatter, and KHR_materials_scatter which is to replace
    /// that.
    Scatter read_scatter() {
        const bool is_successor = static_cast<bool>(owner("scatter"));
        const JsonValue source = owner(is_successor ? "scatter" : "volume_scatter");
        if (source["multiscatterColorTexture"] || source["scatterStrengthTexture"]) {
            report_.warn("ignored the texture of a material's scattering, which is even throughout a solid");
        }
        const V3d fallback = is_successor ? V3d(1) : source["multiscatterColor"].vector(V3d(0));
        const Rgb color =
            limited(source["multiscatterColorFactor"].vector(fallback), "multiscatterColorFactor") *
            limited(source["scatterStrengthFactor"].number(is_successor ? 0 : 1), "scatterStrengthFactor");
        Scatter scatter{.anisotropy = limited(source["scatterAnisotropy"].number(), "scatterAnisotropy",
                                              {-max_anisotropy, max_anisotropy})};
        for (int i = 0; i < 3; ++i) {
            // Only the later draft makes up for the anisotropy.
            scatter.albedo[i] = single_scattering_albedo(color[i], is_successor ? scatter.anisotropy : 0);
        }
        return scatter;
    }

    /// Only glass lets light into a medium. Below the surface the light soon forgets how it came in, so
    /// refraction looks much the same as diffuse transmission.
    void transmit_in_place_of_diffuse_transmission() {
        const float share = material_.diffuse_transmission.factor;
        const Rgb tint = material_.diffuse_transmission_color.factor;
        material_.transmission = std::exchange(material_.diffuse_transmission, {0});
        material_.base_color = {material_.base_color.factor * (1 - share) + tint * share,
                                share < 1 ? material_.base_color.texture : no_texture};
    }

    JsonValue source_;
    Textures& textures_;
    std::vector<int>& uv_sets_;
    Report& report_;
    Material material_;
};

}  // namespace

bool is_material_extension(std::string_view name) {
    if (!name.starts_with(extension_prefix)) {
        return false;
    }
    name.remove_prefix(extension_prefix.size());
    const auto owns = [&](const Parameter& parameter) { return parameter.owner == name && name != pbr; };
    return std::ranges::any_of(metallic_roughness_parameters, owns) ||
           std::ranges::any_of(layer_parameters, owns) ||
           is_one_of(name, {"dispersion", "emissive_strength", "ior", "pbrSpecularGlossiness", "scatter",
                            "unlit", "volume", "volume_scatter"});
}

const MaterialUse& Materials::use(int material) {
    const auto [entry, is_new] = uses_.try_emplace(material);
    MaterialUse& use = entry->second;
    if (is_new) {
        const JsonValue source =
            material >= 0 ? document_.json()["materials"].element(material) : JsonValue();
        use.index = static_cast<std::uint32_t>(scene_.materials.size());
        const Material& added =
            scene_.materials.emplace_back(MaterialReader(source, textures_, use.uv_sets, report_).read());
        use.uses_tangents = added.anisotropy.factor > 0 || added.normal_map.texture != no_texture ||
                            added.clearcoat_normal_map.texture != no_texture;
    }
    return use;
}

void Materials::decode_images(const Scene* earlier) {
    textures_.decode_images(earlier);
    const auto is_lost = [&](std::uint32_t texture) {
        return texture != no_texture && !std::get<ImageTexture>(scene_.textures[texture]).image;
    };
    // Grey is no direction, and would make a surface glow or fade.
    for (Material& material : scene_.materials) {
        for (Textured<float>* value : {&material.normal_map, &material.clearcoat_normal_map,
                                       &material.opacity, &material.anisotropy_direction}) {
            value->texture = is_lost(value->texture) ? no_texture : value->texture;
        }
        if (is_lost(material.emission.texture)) {
            material.emission = {Rgb(0)};
        }
    }
}

}  // namespace raykiln::io::gltf
