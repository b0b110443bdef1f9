#include "formats/quake/map/baked_light.h"

#include "raykiln/scene/internal/bsp_faces.h"

namespace raykiln::io::quake {
namespace {

constexpr std::size_t style_always_off = 63;
constexpr float neutral_sample = 128;

}  // namespace

BakedLight::BakedLight(const BspWorld& world, const Entities& entities, TextureColorCache& color_cache)
    : world_(world), references_(world.textures.size() + 1) {
    styles_off_.set(style_always_off);
    for (const Entity& entity : entities.all()) {
        const float style = entity.number("style");
        if (entity.is_light() && entity.starts_off() && style >= first_switched_style && style < 255) {
            styles_off_.set(static_cast<std::size_t>(style));
        }
    }
    for (const BspFace& face : world.faces) {
        // The least amount keeps the ratio in `level` defined for a colour without some primary.
        const Rgb linear = color_cache[face.texture].mean() + Rgb(1e-6F);
        references_[std::min<std::size_t>(face.texture, world.textures.size())] = {encode_srgb(linear),
                                                                                   linear};
    }
}

Rgb BakedLight::level(const BspFace& face, std::uint32_t x, std::uint32_t y) const {
    const BspLightmap& map = face.lightmap;
    const std::size_t step = world_.lighting_channels == 3 ? 1 : 0;
    Rgb sum(0);
    for (std::size_t layer = 0, layers = layers_of(map); layer < layers; ++layer) {
        if (!styles_off_[map.styles[layer]]) {
            const std::size_t sample = map.first_sample + (layer * map.height + y) * map.width + x;
            const std::uint8_t* bytes = &world_.lighting[sample * world_.lighting_channels];
            sum += Rgb(bytes[0], bytes[step], bytes[2 * step]);
        }
    }
    // The games multiply encoded values. The sRGB curve is no pure power, so the linear factor with the same
    // effect depends a little on the colour: this one is exact for the texture's mean.
    const Reference& reference = references_[std::min<std::size_t>(face.texture, world_.textures.size())];
    return decode_srgb(reference.encoded * sum / neutral_sample) / reference.linear;
}

Rgb BakedLight::level_near(const BspFace& face, const V3f& point) const {
    const BspLightmap& map = face.lightmap;
    if (map.first_sample == bsp_none) {
        return Rgb(0);
    }
    const auto nearest = [&](const V4f& axis, std::uint32_t size) {
        return static_cast<std::uint32_t>(std::clamp<double>(along(axis, point) + 0.5, 0, size - 1));
    };
    return level(face, nearest(map.axes[0], map.width), nearest(map.axes[1], map.height));
}

}  // namespace raykiln::io::quake
