#include "quake/drawing/materials.h"

#include "raykiln/scene/internal/bsp_faces.h"
#include "text.h"

namespace raykiln::io::quake {
namespace {

/// The games draw no backs, which is why a map can be seen into from outside.
constexpr Visibility one_sided{.back = false};

constexpr float water_roughness = 0.15F;
constexpr float water_ior = 1.33F;

}  // namespace

Materials::Materials(const BspWorld& world, const Entity& worldspawn, Skins& skins, const Tracing* tracing,
                     const LightmapAtlas* atlas, Scene& scene, Report& report)
    : world_(world), skins_(skins), tracing_(tracing), scene_(scene), report_(report) {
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

std::optional<std::uint32_t> Materials::surface(const Part& part, const BspFace& face) {
    if (part.mode == RenderMode::invisible || kind_of(world_, face) == BspTextureKind::hidden) {
        return std::nullopt;
    }
    const auto [entry, is_new] =
        surfaces_.try_emplace({face.texture, face.unlit, part.mode, part.opacity, part.color.x, part.color.y,
                               part.color.z, part.casts_shadow},
                              scene_.materials.size());
    if (is_new) {
        scene_.materials.push_back(make_surface(part, face));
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

Material Materials::make_surface(const Part& part, const BspFace& face) {
    const BspTextureKind kind = kind_of(world_, face);
    if (kind == BspTextureKind::sky) {
        return {.base_color = {Rgb(0)}, .shading = Shading::sky, .visibility = one_sided};
    }
    if (face.texture != bsp_none && world_.textures[face.texture].source == BspTextureSource::missing) {
        report_.warn("the map was compiled without one of its textures, so that is grey");
    }
    Material material{.base_color = {Rgb(0)}, .opacity = {part.opacity}, .visibility = one_sided};
    material.visibility.shadow = part.casts_shadow && kind != BspTextureKind::liquid;
    set_colors(material, part, face);
    if (kind == BspTextureKind::liquid && part.opacity == 1 && part.mode == RenderMode::normal) {
        material.opacity.factor = liquid_opacity(world_.textures[face.texture].name);
    }
    const bool is_clear = material.opacity.factor < 1;
    if (kind == BspTextureKind::liquid && is_clear && tracing_ != nullptr) {
        material.specular = {1};
        material.roughness = {water_roughness};
        material.ior = {water_ior};
    }
    const bool has_holes = skins_[face.texture].has_holes();
    if (has_holes) {
        auto holes = std::get<ImageTexture>(scene_.textures[color(face.texture, Layer::whole).texture]);
        holes.srgb = false;
        holes.channel = Channel::alpha;
        material.opacity.texture = add(holes);
    }
    material.alpha_mode = part.mode == RenderMode::additive ? AlphaMode::add
                          : is_clear                        ? AlphaMode::blend
                          : has_holes                       ? AlphaMode::mask
                                                            : AlphaMode::opaque;
    return material;
}

void Materials::set_colors(Material& material, const Part& part, const BspFace& face) {
    const bool is_traced = tracing_ != nullptr;
    material.shading = is_traced ? Shading::lit : Shading::unlit;
    // In a map without lightmaps every face is unlit, but only liquids are meant to be.
    const bool is_self_lit =
        !is_traced ? face.unlit || part.mode == RenderMode::glass
                   : tracing_->rig.texture_lights.contains(face.texture) ||
                         (face.unlit &&
                          (!world_.lighting.empty() || kind_of(world_, face) == BspTextureKind::liquid));
    if (part.mode == RenderMode::flat_color) {
        const Ink ink{.color = decode_srgb(part.color)};
        material.base_color = {is_traced ? tracing_->albedo(ink) : ink.color};
    } else if (part.mode == RenderMode::additive || (is_self_lit && is_traced)) {
        material.emission = color(face.texture, Layer::whole);
    } else if (is_self_lit) {
        material.base_color = color(face.texture, Layer::whole);
    } else {
        material.base_color = color(face.texture, Layer::diffuse);
        if (!is_traced) {
            material.lightmap = lightmap_;
        }
        if (skins_[face.texture].glows()) {
            material.emission = color(face.texture, Layer::glow);
        } else if (is_traced && tracing_->rig.least_level != Rgb(0)) {
            material.emission = color(face.texture, Layer::whole);
            material.emission.factor *= tracing_->rig.least_level;
        }
    }
}

Tint Materials::tint(Layer layer) const {
    if (layer == Layer::whole) {
        return [](const Ink& ink) { return ink.color; };
    }
    if (layer == Layer::glow) {
        const Rgb least = tracing_ != nullptr ? tracing_->rig.least_level : Rgb(0);
        return [least](const Ink& ink) { return ink.glows ? ink.color : ink.color * least; };
    }
    if (tracing_ != nullptr) {
        return tracing_->albedo;
    }
    return [](const Ink& ink) { return ink.glows ? Rgb(0) : ink.color; };
}

Textured<Rgb> Materials::color(std::uint32_t texture, Layer layer) {
    const Skin& skin = skins_[texture];
    if (!skin.has_texels()) {
        return {skin.mean(tint(layer))};
    }
    const auto [entry, is_new] = textures_.try_emplace({texture, layer});
    if (is_new) {
        // Quake's look is its square texels.
        const TextureFilter filter =
            world_.game == BspGame::quake ? TextureFilter::nearest : TextureFilter::bilinear;
        entry->second = add(ImageTexture{.image = skin.image(tint(layer)), .srgb = true, .filter = filter});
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
