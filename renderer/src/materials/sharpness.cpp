#include "materials/sharpness.h"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>
#include <type_traits>

#include "materials/material_record.h"
#include "raykiln/scene/internal/srgb.h"

namespace raykiln {
namespace {

template <class Texel>
float least_in_channel(const std::vector<Texel>& texels, std::size_t first, std::size_t stride) {
    Texel least = std::numeric_limits<Texel>::max();
    for (std::size_t i = first; i < texels.size(); i += stride) {
        least = std::min(least, texels[i]);
    }
    const float unit = std::is_integral_v<Texel> ? std::numeric_limits<Texel>::max() : 1;
    return std::max(static_cast<float>(least) / unit, 0.0F);
}

/// Of the number that a material takes from it.
float least_value(const ImageTexture& texture) {
    const bool takes_alpha = texture.channel == Channel::alpha;
    if (!texture.image || (takes_alpha && texture.image->channels % 2 != 0)) {
        return 0;
    }
    const Image& image = *texture.image;
    const int color = image.channels >= 3 ? static_cast<int>(texture.channel) : 0;
    const float least = std::visit(
        [&](const auto& texels) {
            return least_in_channel(texels, takes_alpha ? image.channels - 1 : color, image.channels);
        },
        image.texels);
    return texture.srgb && !takes_alpha ? decode_srgb(least) : least;
}

/// `least` gives the lowest value of a parameter. It is asked only where that matters.
template <class Least>
Sharpness sharpness_within(const Material& material, const Least& least) {
    if (material.shading != Shading::lit || material.alpha_mode == AlphaMode::add ||
        !material.visibility.scattered) {
        return Sharpness::dull;
    }
    if (material.transmission.factor > 0) {
        return Sharpness::specular;
    }
    const bool reflects = material.metallic.factor > 0 || material.specular.factor > 0;
    const float roughness = std::min(reflects ? least(material.roughness) : 1,
                                     material.clearcoat.factor > 0 ? least(material.clearcoat_roughness) : 1);
    if (roughness > sharp_mirror_roughness) {
        return Sharpness::dull;
    }
    return is_smooth(roughness) ? Sharpness::specular : Sharpness::glossy;
}

}  // namespace

bool could_be_sharp(const Material& material) {
    const auto least = [](const Textured<float>& value) {
        return value.texture == no_texture ? value.factor : 0;
    };
    return sharpness_within(material, least) != Sharpness::dull;
}

std::vector<Sharpness> find_sharpness(const Scene& scene) {
    std::map<std::tuple<const Image*, Channel, bool>, float> known;
    const auto least = [&](const Textured<float>& value) -> float {
        if (value.texture == no_texture) {
            return value.factor;
        }
        const auto* texture = std::get_if<ImageTexture>(&scene.textures[value.texture]);
        if (texture == nullptr) {
            return 0;
        }
        const auto [entry, is_new] =
            known.try_emplace({texture->image.get(), texture->channel, texture->srgb});
        if (is_new) {
            entry->second = least_value(*texture);
        }
        return value.factor * entry->second;
    };
    std::vector<Sharpness> found;
    found.reserve(scene.materials.size());
    for (const Material& material : scene.materials) {
        const Sharpness mixed =
            material.mixed_material < found.size() ? found[material.mixed_material] : Sharpness::dull;
        found.push_back(std::max(mixed, sharpness_within(material, least)));
    }
    return found;
}

}  // namespace raykiln
