#include "formats/pbrt/surfaces.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "conventions/phong.h"
#include "conventions/scattering_albedo.h"
#include "formats/pbrt/coats.h"
#include "formats/pbrt/measured_media.h"
#include "formats/pbrt/named_spectra.h"
#include "raykiln/scene/internal/limits.h"

namespace raykiln::io::pbrt {
namespace {

/// The curve of version 3.
float old_alpha_of(float roughness) {
    const float x = std::log(std::max(roughness, 1e-3F));
    return 1.62142F + x * (0.819955F + x * (0.1734F + x * (0.0171201F + x * 0.000640711F)));
}

Rgb reflectance_of(const Rgb& eta, const Rgb& k) {
    const Rgb less = eta - Rgb(1);
    const Rgb more = eta + Rgb(1);
    return (less * less + k * k) / (more * more + k * k);
}

/// The real part of a metal's index, and what it reflects head-on.
struct Metal {
    Rgb eta{1};
    Pattern reflectance{};

    /// The same metal under a denser medium.
    [[nodiscard]] static Rgb immersed(const Rgb& eta, const Rgb& reflectance, float outside) {
        const Rgb f0 = clamped(reflectance, 0, 0.9999F);
        const Rgb squared =
            clamped((f0 * (eta + Rgb(1)) * (eta + Rgb(1)) - (eta - Rgb(1)) * (eta - Rgb(1))) / (Rgb(1) - f0),
                    0, max_strength);
        return reflectance_of(
            eta / outside, Rgb(std::sqrt(squared.x), std::sqrt(squared.y), std::sqrt(squared.z)) / outside);
    }
};

/// GGX's alpha along u and along v.
struct Alphas {
    Pattern u;
    Pattern v;

    [[nodiscard]] float typical() const { return std::sqrt(u.mean().x * v.mean().x); }
};

class IngredientMaker {
public:
    IngredientMaker(const Entity& entity, bool is_version_3, Textures& textures, const TextureBinder& binder)
        : entity_(entity), is_version_3_(is_version_3), textures_(textures), bind_(binder) {}

    Ingredient make() {
        using Maker = void (IngredientMaker::*)();
        static const std::map<std::string_view, Maker> makers{
            {"diffuse", &IngredientMaker::diffuse},
            {"coateddiffuse", &IngredientMaker::coated_diffuse},
            {"conductor", &IngredientMaker::conductor},
            {"coatedconductor", &IngredientMaker::coated_conductor},
            {"dielectric", &IngredientMaker::dielectric},
            {"thindielectric", &IngredientMaker::thin_dielectric},
            {"diffusetransmission", &IngredientMaker::diffuse_transmission},
            {"subsurface", &IngredientMaker::subsurface},
            {"interface", &IngredientMaker::interface},
            {"hair", &IngredientMaker::hair},
            {"measured", &IngredientMaker::measured},
            // Those of version 3.
            {"", &IngredientMaker::interface},
            {"none", &IngredientMaker::interface},
            {"matte", &IngredientMaker::diffuse},
            {"plastic", &IngredientMaker::plastic},
            {"substrate", &IngredientMaker::plastic},
            {"uber", &IngredientMaker::plastic},
            {"metal", &IngredientMaker::conductor},
            {"mirror", &IngredientMaker::mirror},
            {"glass", &IngredientMaker::dielectric},
            {"translucent", &IngredientMaker::diffuse_transmission},
            {"kdsubsurface", &IngredientMaker::subsurface},
            {"disney", &IngredientMaker::disney},
            {"fourier", &IngredientMaker::measured}};
        const auto found = makers.find(entity_.type);
        if (found == makers.end()) {
            entity_.refuse_type("material");
        }
        (this->*found->second)();
        bend_normals();
        entity_.warn_of_unused("material");
        return std::move(made_);
    }

private:
    Pattern color(std::initializer_list<std::string_view> names, double fallback) {
        return textures_.color(entity_, entity_.spelling(names), fallback);
    }

    Pattern mapped(const Pattern& input, const std::string& key,
                   const std::function<Rgb(const Rgb&)>& function) {
        return textures_.baker().map(input, key, entity_.place, function);
    }

    float index(std::initializer_list<std::string_view> names, double fallback) {
        return std::clamp(textures_.number(entity_, entity_.spelling(names), fallback).mean().x, min_ior,
                          max_ior);
    }

    Alphas alphas(const std::string& prefix = {}, double fallback = 0) {
        const bool is_remapped = entity_.flag("remaproughness", true);
        const auto alpha = [&](const std::string& name) {
            const std::string both = prefix + "roughness";
            return mapped(textures_.number(entity_, entity_.spelling({name, both}), fallback),
                          fmt::format("alpha {}", is_remapped), [&](const Rgb& given) {
                              const float value = std::max(given.x, 0.0F);
                              const float remapped =
                                  is_version_3_ && value > 0 ? old_alpha_of(value) : std::sqrt(value);
                              return Rgb(std::min(is_remapped ? remapped : value, 1.0F));
                          });
        };
        entity_.ignore({prefix + "roughness"});
        return {alpha(prefix + "uroughness"), alpha(prefix + "vroughness")};
    }

    Textured<float> roughness_of(const Pattern& alpha) {
        return bind_.number(mapped(alpha, "root", [](const Rgb& value) { return Rgb(std::sqrt(value.x)); }));
    }

    void set_roughness(const Alphas& alpha) {
        const float along_u = alpha.u.mean().x;
        const float along_v = alpha.v.mean().x;
        material_.roughness = roughness_of(along_u < along_v ? alpha.u : alpha.v);
        if (along_u == along_v) {
            return;
        }
        if (material_.transmission.factor > 0) {
            entity_.place.warn("glass is as rough along u as along v, so it gets the mean of the two");
            material_.roughness = {std::sqrt(alpha.typical())};
            return;
        }
        material_.anisotropy = {
            std::min(std::sqrt(std::abs(along_u - along_v) / (1 - std::min(along_u, along_v))), 1.0F)};
        material_.anisotropy_direction = {along_u > along_v ? 0.0F : 90.0F};
    }

    void diffuse() {
        material_.base_color = bind_.color(color({"reflectance", "Kd"}, 0.5));
        if (entity_.find("sigma") != nullptr && textures_.number(entity_, "sigma", 0).factor != Rgb(0)) {
            entity_.place.warn(
                "the roughness of matte materials is not modelled, so they follow Lambert's law");
        }
    }

    Coat coat(float eta, float alpha) {
        if (color({"albedo"}, 0).factor != Rgb(0)) {
            entity_.place.warn("scattering within a coat is not modelled, so the coat only absorbs");
        }
        entity_.ignore({"g", "nsamples"});
        constexpr int most_events = 128;
        return {eta, alpha, std::max(textures_.number(entity_, "thickness", 0.01).mean().x, 0.0F),
                std::min(entity_.integer("maxdepth", 10, 0, 1 << 30), most_events) / 2};
    }

    static std::string key_of(const Coat& coat) {
        return fmt::format("{} {} {} {}", coat.eta, coat.alpha, coat.thickness, coat.bounces);
    }

    void coated_diffuse() {
        const Alphas alpha = alphas();
        const Coat over = coat(index({"eta"}, 1.5), alpha.typical());
        const Pattern albedo = color({"reflectance"}, 0.5);
        // Many materials may share an image. A few copies of it do for all roughnesses, with a factor for the
        // rest.
        Coat usual = over;
        usual.alpha = albedo.texture ? std::pow(std::round(std::sqrt(over.alpha) * 3) / 3, 2.0F) : over.alpha;
        const Rgb typical = clamped(albedo.mean(), 1e-3F, 1);
        const Rgb rest = albedo.texture ? over.over_matte()(typical) / usual.over_matte()(typical) : Rgb(1);
        material_.base_color = bind_.color(
            mapped(albedo, "coat " + key_of(usual), usual.over_matte()).times(clamped(rest, 0, 2)));
        material_.specular = {1};
        material_.ior = {over.eta};
        set_roughness(alpha);
    }

    Metal metal(const std::string& prefix = {}) {
        if (entity_.find("reflectance") != nullptr) {
            return {Rgb(1), color({"reflectance"}, 1)};
        }
        const std::string eta_name = prefix + "eta";
        const std::string k_name = prefix + "k";
        const NamedMetal& copper = *std::ranges::find(named_metals, "Cu", &NamedMetal::symbol);
        const auto part = [&](const std::string& name, const std::array<float, 3>& fallback) {
            return entity_.find(name) != nullptr ? color({name}, 0)
                                                 : Pattern{{fallback[0], fallback[1], fallback[2]}};
        };
        const Pattern eta = part(eta_name, copper.eta);
        const Pattern k = part(k_name, copper.k);
        const auto spectrum_name = [&](const std::string& name, std::string_view fallback) {
            const Parameter* const given = entity_.find(name);
            if (given == nullptr) {
                return fallback;
            }
            return given->type == "spectrum" && !given->strings.empty() ? given->strings[0]
                                                                        : std::string_view();
        };
        const std::optional<Rgb> named =
            named_reflectance(spectrum_name(eta_name, "metal-Cu-eta"), spectrum_name(k_name, "metal-Cu-k"));
        return {clamped(eta.mean(), min_ior, max_ior),
                named ? Pattern{*named}
                      : textures_.baker().combine({eta, k}, entity_.place, [](std::span<const Rgb> parts) {
                            return reflectance_of(clamped(parts[0], min_ior, max_ior),
                                                  clamped(parts[1], 0, max_ior * max_ior));
                        })};
    }

    void conductor() {
        const Metal own = metal();
        material_.base_color = bind_.color(own.reflectance);
        material_.metallic = {1};
        material_.metal_ior = own.eta;
        set_roughness(alphas({}, entity_.type == "metal" ? 0.01 : 0));
    }

    void coated_conductor() {
        const Alphas outer = alphas("interface.");
        const Alphas inner = alphas("conductor.");
        const Coat over = coat(index({"interface.eta"}, 1.5), outer.typical());
        const Metal own = metal("conductor.");
        const float metal_alpha = inner.typical();
        material_.base_color = bind_.color(
            mapped(own.reflectance, fmt::format("coated metal {} {}", key_of(over), metal_alpha),
                   [&](const Rgb& reflectance) {
                       return over.over_metal(Metal::immersed(own.eta, reflectance, over.eta), metal_alpha);
                   }));
        material_.metallic = {1};
        const auto widen = [&](const Pattern& alpha) {
            return mapped(alpha, "widened " + key_of(over),
                          [&](const Rgb& value) { return Rgb(over.widened(value.x)); });
        };
        set_roughness({widen(inner.u), widen(inner.v)});
        material_.clearcoat = {std::min(reflectance_of(Rgb(over.eta), Rgb(0)).x / default_reflectance, 1.0F)};
        material_.clearcoat_roughness =
            outer.u.texture ? roughness_of(outer.u) : Textured<float>{std::sqrt(over.alpha)};
    }

    void clear(float ior) {
        material_.base_color = {Rgb(1)};
        material_.roughness = {0};
        material_.ior = {ior};
        material_.transmission = {1};
    }

    void interface() { clear(1); }

    void dielectric() {
        clear(index({"eta", "index"}, 1.5));
        material_.dispersion = textures_.spectra().dispersion(entity_, "eta");
        if (entity_.type == "glass") {
            material_.base_color = bind_.color(color({"Kt"}, 1));
            material_.specular = {std::clamp(mean_of(color({"Kr"}, 1).mean()), 1e-6F, 1.0F)};
        }
        set_roughness(alphas());
    }

    void thin_dielectric() {
        clear(index({"eta"}, 1.5));
        material_.thin = true;
    }

    void diffuse_transmission() {
        const bool is_old = entity_.type == "translucent";
        const Pattern scale = is_old ? color({"Kd"}, 0.25) : constant(entity_.number("scale", 1));
        const auto part = [&](const char* name, const char* old_name) {
            return textures_.baker().product(is_old ? color({old_name}, 0.5) : color({name}, 0.25), scale,
                                             entity_.place);
        };
        const Pattern reflected = part("reflectance", "reflect");
        const Pattern transmitted = part("transmittance", "transmit");
        // Each side's colour is raised by as much as its share lowers it.
        const auto shared = [&](const Pattern& own, const Pattern& other, bool is_color) {
            return textures_.baker().combine({own, other}, entity_.place, [=](std::span<const Rgb> values) {
                const float side = largest_component(clamped(values[0], 0, 1));
                const float both = side + largest_component(clamped(values[1], 0, 1));
                if (!(side > 0)) {
                    return Rgb(0);
                }
                return is_color ? clamped(values[0], 0, 1) * (both / side) : Rgb(side / both);
            });
        };
        material_.base_color = bind_.color(shared(reflected, transmitted, true));
        material_.diffuse_transmission = bind_.number(shared(transmitted, reflected, false));
        material_.diffuse_transmission_color = bind_.color(shared(transmitted, reflected, true));
    }

    Rgb even_color(std::initializer_list<std::string_view> names, const Rgb& fallback) {
        if (entity_.find(entity_.spelling(names)) == nullptr) {
            return fallback;
        }
        const Pattern pattern = color(names, 0);
        if (pattern.texture) {
            entity_.place.warn(
                "a medium is the same throughout its solid, so it gets the mean of its texture");
        }
        return clamped(pattern.mean(), 0, max_strength);
    }

    Coefficients subsurface_medium() {
        if (const std::string name = entity_.text("name"); !name.empty()) {
            material_.scattering_anisotropy = 0;
            return measured_medium(name, entity_.place);
        }
        if (entity_.find(entity_.spelling({"reflectance", "Kd"})) == nullptr &&
            entity_.type == "subsurface") {
            const Coefficients milk = measured_medium("Wholemilk", entity_.place);
            return {even_color({"sigma_s"}, milk.scattering), even_color({"sigma_a"}, milk.absorption)};
        }
        const Rgb reflectance = clamped(even_color({"reflectance", "Kd"}, Rgb(0.5F)), 0, 1);
        const Rgb extinction = Rgb(1) / clamped(even_color({"mfp"}, Rgb(1)), 1 / max_strength, max_strength);
        // The surface sends light back into the medium (Saunderson 1942).
        const float returns = diffuse_return(material_.ior.factor);
        Rgb albedo;
        for (int i = 0; i < 3; ++i) {
            albedo[i] = single_scattering_albedo(reflectance[i] / (1 - returns + returns * reflectance[i]),
                                                 material_.scattering_anisotropy);
        }
        return {extinction * albedo, extinction * (Rgb(1) - albedo)};
    }

    void subsurface() {
        clear(index({"eta"}, 1.33));
        material_.conventions = Conventions::gltf;
        material_.scattering_anisotropy =
            std::clamp(static_cast<float>(entity_.number("g", 0)), -max_anisotropy, max_anisotropy);
        const Coefficients medium = subsurface_medium();
        // With a mean free path, the scale is a length.
        const auto given = static_cast<float>(entity_.number("scale", 1, 0, max_strength));
        const bool is_length =
            entity_.text("name").empty() && entity_.find(entity_.spelling({"reflectance", "Kd"})) != nullptr;
        const float scale = is_length ? 1 / given : given;
        material_.scattering = clamped(medium.scattering * scale, 0, max_strength);
        material_.absorption = clamped(medium.absorption * scale, 0, max_strength);
        set_roughness(alphas());
    }

    void glossy(const Pattern& base, float roughness) {
        material_.base_color = bind_.color(base);
        material_.specular = {1};
        material_.roughness = {roughness};
        material_.conventions = Conventions::gltf;
    }

    /// Chiang and others 2016, "A practical and controllable hair and fur model for production path tracing",
    /// equation 9, for an azimuthal roughness of 0.3.
    void hair() {
        const auto pigment = [&](const char* name, double fallback) {
            return textures_.number(entity_, name, fallback).mean().x;
        };
        const Rgb melanin = Rgb(0.419F, 0.697F, 1.37F) *
                                pigment("eumelanin", entity_.find("pheomelanin") != nullptr ? 0 : 1.3) +
                            Rgb(0.187F, 0.4F, 1.05F) * pigment("pheomelanin", 0);
        const Pattern absorption =
            entity_.find("sigma_a") != nullptr ? color({"sigma_a"}, 0) : Pattern{melanin};
        const bool has_color = entity_.find(entity_.spelling({"reflectance", "color"})) != nullptr;
        glossy(has_color ? color({"reflectance", "color"}, 0)
                         : mapped(absorption, "hair",
                                  [](const Rgb& sigma) {
                                      const auto one = [](float value) {
                                          return std::exp(-5.89F * std::sqrt(std::max(value, 0.0F)));
                                      };
                                      return Rgb(one(sigma.x), one(sigma.y), one(sigma.z));
                                  }),
               0.4F);
        entity_.warn_of_stand_in("material", "a glossy one of its colour");
    }

    void measured() {
        textures_.note(entity_.text(entity_.spelling({"filename", "bsdffile"})));
        glossy(constant(0.5), 0.4F);
        entity_.warn_of_stand_in("material", "a glossy grey");
    }

    /// `substrate` gives its reflectance head-on, and the others a factor on Fresnel's.
    void plastic() {
        const bool is_substrate = entity_.type == "substrate";
        const Pattern base = color({"Kd"}, is_substrate ? 0.5 : 0.25);
        const Pattern gloss = color({"Ks"}, is_substrate ? 0.5 : 0.25);
        glossy(base, 0);
        set_roughness(alphas({}, 0.1));
        if (is_substrate) {
            material_.specular_color = bind_.color(gloss.times(Rgb(1 / default_reflectance)), max_strength);
            return;
        }
        material_.specular =
            bind_.number(mapped(gloss, "mean", [](const Rgb& value) { return Rgb(mean_of(value)); }));
        material_.ior = {index({"eta", "index"}, 1.5)};
        if (const Pattern opacity = textures_.number(entity_, "opacity", 1);
            opacity.texture || opacity.factor.x < 1) {
            material_.alpha_mode = AlphaMode::blend;
            material_.opacity = bind_.number(opacity);
        }
        if (color({"Kr"}, 0).factor != Rgb(0) || color({"Kt"}, 0).factor != Rgb(0)) {
            entity_.place.warn("ignored the mirror and the glass of an uber material");
        }
    }

    void mirror() {
        material_ = {.base_color = bind_.color(color({"Kr"}, 0.9)), .metallic = {1}, .roughness = {0}};
    }

    void disney() {
        glossy(color({"color"}, 0.5), 0);
        material_.metallic = bind_.number(textures_.number(entity_, "metallic", 0));
        material_.roughness = bind_.number(textures_.number(entity_, "roughness", 0.5));
        material_.transmission = bind_.number(textures_.number(entity_, "spectrans", 0));
        material_.ior = {index({"eta"}, 1.5)};
        material_.thin = entity_.flag("thin", false);
    }

    void bend_normals() {
        const std::string file = entity_.text("normalmap");
        const Pattern heights = textures_.number(entity_, entity_.spelling({"displacement", "bumpmap"}), 0);
        if (std::optional<ImageTexture> normals = file.empty() ? std::nullopt : textures_.image(file)) {
            normals->srgb = false;
            material_.normal_map = bind_.number({Rgb(1), normals});
        } else if (heights.texture) {
            material_.normal_map = bind_.number(textures_.baker().normals_of(heights, entity_.place),
                                                -max_strength, max_strength);
            made_.is_bumped = true;
        }
    }

    const Entity& entity_;
    bool is_version_3_;
    Textures& textures_;
    const TextureBinder& bind_;
    Ingredient made_{.material = {.conventions = Conventions::pbrt}};
    Material& material_ = made_.material;
};

}  // namespace

Textured<Rgb> TextureBinder::color(const Pattern& pattern, float most) const {
    const bool has_room = pattern.projection == nullptr || surface_.projection == nullptr ||
                          pattern.projection == surface_.projection;
    if (pattern.texture && largest_component(pattern.factor) > most) {
        return color(
            baker_.map(pattern, "clamped", place_, [=](const Rgb& value) { return clamped(value, 0, most); }),
            most);
    }
    if (pattern.texture && !has_room) {
        place_.warn("a material can have only one mapping beside uv, so a texture is made even");
    }
    if (!pattern.texture || !has_room) {
        return {clamped(pattern.mean(), 0, most)};
    }
    surface_.projection = pattern.projection != nullptr ? pattern.projection : surface_.projection;
    surface_.needs_uvs = surface_.needs_uvs || pattern.projection == nullptr;
    scene_.textures.emplace_back(*pattern.texture);
    return {clamped(pattern.factor, 0, most), static_cast<std::uint32_t>(scene_.textures.size() - 1)};
}

Textured<float> TextureBinder::number(const Pattern& pattern, float least, float most) const {
    const Textured<Rgb> bound = color(pattern, most);
    return {pattern.factor.x < 0 && bound.texture != no_texture ? std::max(pattern.factor.x, least)
                                                                : bound.factor.x,
            bound.texture};
}

Ingredient make_ingredient(const Entity& entity, bool is_version_3, Textures& textures,
                           const TextureBinder& binder) {
    return IngredientMaker(entity, is_version_3, textures, binder).make();
}

}  // namespace raykiln::io::pbrt
