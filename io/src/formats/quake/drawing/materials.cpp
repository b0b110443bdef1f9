#include "formats/quake/drawing/materials.h"

#include "raykiln/scene/internal/bsp_faces.h"
#include "text/lower_case.h"

namespace raykiln::io::quake {
namespace {

/// The games draw no backs, which is why a map can be seen into from outside.
constexpr Visibility one_sided{.back = false};

constexpr float water_roughness = 0.15F;
constexpr float water_ior = 1.33F;

}  // namespace

Materials::Materials(const BspWorld& world, const Entity& worldspawn, TextureColorCache& color_cache,
                     const TracedLighting* tracing, const LightmapAtlas* atlas, Scene& scene, Report& report)
    : world_(world), color_cache_(color_cache), tracing_(tracing), scene_(scene), report_(report) {
    const auto opacity = [&](std::string_view key, float fallback) {
        const float value = worldspawn.number(worldspawn.spelling({key, key.substr(1)}));
        return value > 0 ? std::min(value, 1.0F) : fallback;
    };
    const float water = opacity("_wateralpha", 0.7F);
    liquid_opacities_ = {water, opacity("_slimealpha", water), opacity("_lavaalpha", 1),
                         opacity("_telealpha", 1)};
    if (atlas != nullptr) {
        lightmap_ = {
            Rgb(LightmapAtlas::greatest_level),
            add(ImageTexture{
                .image = atlas->image(), .wrap_u = Wrap::clamp, .wrap_v = Wrap::clamp, .second_uvs = true})};
    }
}

std::optional<std::uint32_t> Materials::surface(const ModelInstance& instance, const BspFace& face) {
    if (instance.mode == RenderMode::invisible || kind_of(world_, face) == BspTextureKind::hidden) {
        return std::nullopt;
    }
    const auto [entry, is_new] =
        surfaces_.try_emplace({face.texture, face.unlit, instance.mode, instance.opacity, instance.color.x,
                               instance.color.y, instance.color.z, instance.casts_shadow},
                              scene_.materials.size());
    if (is_new) {
        scene_.materials.push_back(make_surface(instance, face));
        scene_.materials.back().name = texture_name(face);
    }
    return entry->second;
}

std::optional<std::uint32_t> Materials::emitting_layer(const BspFace& face) {
    if (tracing_ == nullptr || !tracing_->rig.texture_lights.contains(face.texture)) {
        return std::nullopt;
    }
    const auto [entry, is_new] = emitting_layers_.try_emplace(face.texture, scene_.materials.size());
    if (is_new) {
        scene_.materials.push_back(
            {.base_color = {Rgb(0)},
             .emission = {tracing_->rig.texture_lights.at(face.texture)},
             .visibility = {.camera = false, .scattered = false, .shadow = false, .back = false}});
        scene_.materials.back().name = texture_name(face) + " (light)";
    }
    return entry->second;
}

std::string Materials::texture_name(const BspFace& face) const {
    return face.texture != bsp_none ? world_.textures[face.texture].name : "";
}

Material Materials::make_surface(const ModelInstance& instance, const BspFace& face) {
    const BspTextureKind kind = kind_of(world_, face);
    if (kind == BspTextureKind::sky) {
        return {.base_color = {Rgb(0)}, .shading = Shading::sky, .visibility = one_sided};
    }
    if (face.texture != bsp_none && world_.textures[face.texture].source == BspTextureSource::missing) {
        report_.warn("the map was compiled without one of its textures, so that is grey");
    }
    Material material{.base_color = {Rgb(0)}, .opacity = {instance.opacity}, .visibility = one_sided};
    material.visibility.shadow = instance.casts_shadow && kind != BspTextureKind::liquid;
    set_colors(material, instance, face);
    if (kind == BspTextureKind::liquid && instance.opacity == 1 && instance.mode == RenderMode::normal) {
        material.opacity.factor = liquid_opacity(world_.textures[face.texture].name);
    }
    const bool is_clear = material.opacity.factor < 1;
    if (kind == BspTextureKind::liquid && is_clear && tracing_ != nullptr) {
        material.specular = {1};
        material.roughness = {water_roughness};
        material.ior = {water_ior};
    }
    const bool has_holes = color_cache_[face.texture].has_holes();
    if (has_holes) {
        auto holes = std::get<ImageTexture>(scene_.textures[color(face.texture, Layer::whole).texture]);
        holes.srgb = false;
        holes.channel = Channel::alpha;
        material.opacity.texture = add(holes);
    }
    material.alpha_mode = instance.mode == RenderMode::additive ? AlphaMode::add
                          : is_clear                            ? AlphaMode::blend
                          : has_holes                           ? AlphaMode::mask
                                                                : AlphaMode::opaque;
    return material;
}

void Materials::set_colors(Material& material, const ModelInstance& instance, const BspFace& face) {
    const bool is_traced = tracing_ != nullptr;
    material.shading = is_traced ? Shading::lit : Shading::unlit;
    // In a map without lightmaps every face is unlit, but only liquids are meant to be.
    const bool is_self_lit =
        !is_traced ? face.unlit || instance.mode == RenderMode::glass
                   : tracing_->rig.texture_lights.contains(face.texture) ||
                         (face.unlit &&
                          (!world_.lighting.empty() || kind_of(world_, face) == BspTextureKind::liquid));
    if (instance.mode == RenderMode::flat_color) {
        const PaletteEntry palette_entry{.color = decode_srgb(instance.color)};
        material.base_color = {is_traced ? tracing_->albedo(palette_entry) : palette_entry.color};
    } else if (instance.mode == RenderMode::additive || (is_self_lit && is_traced)) {
        material.emission = color(face.texture, Layer::whole);
    } else if (is_self_lit) {
        material.base_color = color(face.texture, Layer::whole);
    } else {
        material.base_color = color(face.texture, Layer::diffuse);
        if (!is_traced) {
            material.lightmap = lightmap_;
        }
        if (color_cache_[face.texture].glows()) {
            material.emission = color(face.texture, Layer::glow);
        } else if (is_traced && tracing_->rig.minimum_light != Rgb(0)) {
            material.emission = color(face.texture, Layer::whole);
            material.emission.factor *= tracing_->rig.minimum_light;
        }
    }
}

ColorMapping Materials::mapping(Layer layer) const {
    if (layer == Layer::whole) {
        return [](const PaletteEntry& palette_entry) { return palette_entry.color; };
    }
    if (layer == Layer::glow) {
        const Rgb least = tracing_ != nullptr ? tracing_->rig.minimum_light : Rgb(0);
        return [least](const PaletteEntry& palette_entry) {
            return palette_entry.glows ? palette_entry.color : palette_entry.color * least;
        };
    }
    if (tracing_ != nullptr) {
        return tracing_->albedo;
    }
    return
        [](const PaletteEntry& palette_entry) { return palette_entry.glows ? Rgb(0) : palette_entry.color; };
}

Textured<Rgb> Materials::color(std::uint32_t texture, Layer layer) {
    const TextureColors& texture_colors = color_cache_[texture];
    if (!texture_colors.has_texels()) {
        return {texture_colors.mean(mapping(layer))};
    }
    const auto [entry, is_new] = textures_.try_emplace({texture, layer});
    if (is_new) {
        // Quake's look is its square texels.
        const TextureFilter filter =
            world_.game == BspGame::quake ? TextureFilter::nearest : TextureFilter::bilinear;
        entry->second =
            add(ImageTexture{.image = texture_colors.image(mapping(layer)), .srgb = true, .filter = filter});
    }
    return {Rgb(1), entry->second};
}

float Materials::liquid_opacity(const std::string& name) const {
    const std::string kind = lower_case(name.substr(1));
    return liquid_opacities_[kind.starts_with("slime")  ? 1
                             : kind.starts_with("lava") ? 2
                             : kind.starts_with("tele") ? 3
                                                        : 0];
}

std::uint32_t Materials::add(Texture texture) {
    scene_.textures.push_back(std::move(texture));
    return static_cast<std::uint32_t>(scene_.textures.size() - 1);
}

}  // namespace raykiln::io::quake
