#include "formats/pbrt/materials.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "formats/pbrt/lights.h"
#include "raykiln/scene/internal/limits.h"

namespace raykiln::io::pbrt {
namespace {

bool is_interface(const Ingredient& part) {
    return part.material.transmission.factor == 1 && part.material.ior.factor == 1 &&
           part.material.roughness.factor == 0;
}

bool bounds_media(const Material& material) {
    return material.conventions == Conventions::pbrt && material.transmission.factor > 0;
}

/// Shapes of nearly one size share a material.
double stepped(double value, double steps_in_octave) {
    return std::isnormal(value) ? std::exp2(std::round(std::log2(value) * steps_in_octave) / steps_in_octave)
                                : 1;
}

std::string alpha_key(const Entity& shape) {
    const Parameter* const alpha = shape.find("alpha");
    if (alpha == nullptr) {
        return {};
    }
    return alpha->strings.empty() ? fmt::to_string(shape.number("alpha", 1))
                                  : "texture " + shape.text("alpha");
}

}  // namespace

const Surface& Materials::surface_of(const Entity& entity) {
    const auto [entry, is_new] = surfaces_.try_emplace(&entity);
    if (is_new && entity.type != "mix") {
        Surface surface;
        Ingredient only = make_ingredient(entity, description_.is_version_3, textures_,
                                          {scene_, textures_.baker(), surface, entity.place});
        surface.needs_uvs = surface.needs_uvs || only.material.anisotropy.factor > 0;
        surface.ingredients = {std::move(only)};
        entry->second = std::move(surface);
    } else if (is_new && depth_ < static_cast<int>(max_mixed_materials)) {
        ++depth_;
        entry->second = mix(entity);
        --depth_;
    }
    if (!entry->second || entry->second->ingredients.size() > max_mixed_materials) {
        entity.place.fail(
            fmt::format("a mix holds itself, or over the limit of {} materials", max_mixed_materials));
    }
    return *entry->second;
}

/// Version 3 gives the share of the first.
Surface Materials::mix(const Entity& entity) {
    const Parameter* const list = entity.find("materials");
    std::vector<std::string_view> names = list != nullptr ? list->strings : std::vector<std::string_view>();
    for (const char* old_name : {"namedmaterial2", "namedmaterial1"}) {
        if (const Parameter* const one = list == nullptr ? entity.find(old_name) : nullptr) {
            names.insert(names.end(), one->strings.begin(), one->strings.end());
        }
    }
    if (names.size() != 2) {
        entity.place.fail("a mix needs the names of two materials");
    }
    const Pattern amount = textures_.number(entity, "amount", 0.5);
    entity.warn_of_unused("material");
    Surface mixed;
    for (const int side : {0, 1}) {
        const Surface& own =
            surface_of(look_up(description_.materials, {names[side], entity.place}, "material"));
        const Pattern share = textures_.baker().map(
            amount, fmt::format("share {}", side), entity.place,
            [=](const Rgb& value) { return clamped(side == 0 ? Rgb(1) - value : value, 0, 1); });
        for (Ingredient part : own.ingredients) {
            part.weight = textures_.baker().product(part.weight, share, entity.place);
            mixed.ingredients.push_back(std::move(part));
        }
        if (mixed.projection != nullptr && own.projection != nullptr && own.projection != mixed.projection) {
            entity.place.warn("a material can have only one mapping beside uv, so a mix uses its first");
        }
        mixed.projection = mixed.projection != nullptr ? mixed.projection : own.projection;
        mixed.needs_uvs = mixed.needs_uvs || own.needs_uvs;
    }
    return mixed;
}

/// The share of a mix that is no surface counts too.
void Materials::add_alpha(const Shape& shape, Surface& surface) {
    const Place& place = shape.entity.place;
    Baker& baker = textures_.baker();
    Pattern alpha = textures_.number(shape.entity, "alpha", 1);
    std::vector<Ingredient>& parts = surface.ingredients;
    if (parts.size() > 1 && std::ranges::any_of(parts, is_interface) &&
        !std::ranges::all_of(parts, is_interface)) {
        Pattern solid = constant(1);
        for (const Ingredient& part : parts) {
            if (is_interface(part)) {
                solid = baker.combine({solid, part.weight}, place,
                                      [](std::span<const Rgb> values) { return values[0] - values[1]; });
            }
        }
        alpha = baker.product(alpha, solid, place);
        std::erase_if(parts, is_interface);
    }
    // The first decides which rays meet the face, and whether they change their medium there.
    const bool has_media = shape.look.inside.name != shape.look.outside.name;
    std::stable_partition(parts.begin(), parts.end(), [=](const Ingredient& part) {
        return (part.material.transmission.factor > 0) == has_media;
    });
    Material& first = parts.front().material;
    if (shape.look.area_light != nullptr && !alpha.texture && alpha.factor.x == 0) {
        first.visibility = {.camera = false, .scattered = false, .shadow = false};
    } else if (alpha.texture || alpha.factor.x < 1) {
        first.alpha_mode = AlphaMode::blend;
        first.opacity = TextureBinder(scene_, textures_.baker(), surface, place).number(alpha);
    }
}

void Materials::add_emission(const Entity& light, Finish& finish) {
    if (light.type != "diffuse" && light.type != "area") {
        light.refuse_type("area light");
    }
    const bool is_two_sided = light.flag("twosided", false);
    const std::string file = light.text("filename");
    Pattern radiance{light_color(light, "L", textures_.spectra()) * exposure_,
                     file.empty() ? std::nullopt : textures_.image(file)};
    if (radiance.texture) {
        radiance.texture->wrap_u = radiance.texture->wrap_v = Wrap::clamp;
    }
    if (const double power = light.number("power", 0); power > 0) {
        const double of_image = luminance_of(Pattern{Rgb(1), radiance.texture}.mean());
        radiance.factor *= static_cast<float>(power / (std::numbers::pi * (is_two_sided ? 2 : 1) * of_image));
        finish.has_power = true;
    }
    light.ignore({"samples", "nsamples"});
    light.warn_of_unused("area light");
    const Textured<Rgb> emission =
        TextureBinder(scene_, textures_.baker(), finish.surface, light.place).color(radiance, max_strength);
    for (Ingredient& part : finish.surface.ingredients) {
        part.material.emission = emission;
        part.material.emits_from_back = is_two_sided;
    }
}

/// Only where light can cross do they matter.
void Materials::add_media(const Look& look, Surface& surface) {
    const std::uint32_t inside = media_.index_of(look.inside);
    const std::uint32_t outside = media_.index_of(look.outside);
    Material& first = surface.ingredients.front().material;
    if (inside != outside && bounds_media(first) && !first.thin) {
        first.inside_medium = inside;
        first.outside_medium = outside;
    } else if (inside != outside && (first.thin || first.diffuse_transmission.factor > 0)) {
        look.inside.place.warn("only a dielectric or an interface can bound a medium, so one is left out");
    }
}

/// Turns each weight into the share of all the later ingredients.
void Materials::chain(const Place& place, Surface& surface) {
    Baker& baker = textures_.baker();
    Pattern later = surface.ingredients.back().weight;
    for (auto part = surface.ingredients.rbegin() + 1; part != surface.ingredients.rend(); ++part) {
        const Pattern share = baker.combine({later, part->weight}, place, [](std::span<const Rgb> values) {
            return Rgb(values[0].x > 0 ? values[0].x / (values[0].x + values[1].x) : 0);
        });
        part->material.mix = TextureBinder(scene_, textures_.baker(), surface, place).number(share);
        if (part + 1 != surface.ingredients.rend()) {
            later = baker.combine({later, part->weight}, place,
                                  [](std::span<const Rgb> values) { return values[0] + values[1]; });
        }
    }
}

Materials::Finish& Materials::finish_of(const Shape& shape) {
    const Look& look = shape.look;
    const Entity* material = look.material != nullptr ? look.material : &default_material_;
    if (look.named_material) {
        material = &look_up(description_.materials, *look.named_material, "material");
    }
    const auto [entry, is_new] = finishes_.try_emplace(
        {material, look.area_light, look.inside.name, look.outside.name, alpha_key(shape.entity)});
    Finish& finish = entry->second;
    if (is_new) {
        finish.surface = surface_of(*material);
        add_alpha(shape, finish.surface);
        if (look.area_light != nullptr) {
            add_emission(*look.area_light, finish);
        }
        add_media(look, finish.surface);
        chain(material->place, finish.surface);
        finish.surface.ingredients.front().material.name = unescaped(material->name);
        finish.is_bumped = std::ranges::any_of(finish.surface.ingredients, &Ingredient::is_bumped);
    }
    return finish;
}

std::uint32_t Materials::index_of(Finish& finish, const ShapeSize& size) {
    constexpr double area_steps = 256;
    constexpr double density_steps = 8;
    const double area = finish.has_power ? stepped(size.area, area_steps) : 1;
    const double density = finish.is_bumped ? stepped(size.uv_density, density_steps) : 1;
    const auto [entry, is_new] = finish.variants.try_emplace({area, density}, no_material);
    for (auto part = finish.surface.ingredients.rbegin(); is_new && part != finish.surface.ingredients.rend();
         ++part) {
        Material& material = scene_.materials.emplace_back(part->material);
        material.emission.factor =
            clamped(material.emission.factor / static_cast<float>(area), 0, max_strength);
        if (part->is_bumped) {
            material.normal_map.factor = static_cast<float>(std::clamp<double>(
                material.normal_map.factor * density, -max_normal_scale, max_normal_scale));
        }
        material.mixed_material =
            std::exchange(entry->second, static_cast<std::uint32_t>(scene_.materials.size() - 1));
    }
    return entry->second;
}

}  // namespace raykiln::io::pbrt
