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

struct ValueRange {
    float least = 0;
    float most = 1;
};

template <class Texel>
ValueRange range_of_channel(const std::vector<Texel>& texels, std::size_t first, std::size_t stride) {
    Texel least = std::numeric_limits<Texel>::max();
    Texel most = 0;
    for (std::size_t i = first; i < texels.size(); i += stride) {
        least = std::min(least, texels[i]);
        most = std::max(most, texels[i]);
    }
    const float unit = std::is_integral_v<Texel> ? std::numeric_limits<Texel>::max() : 1;
    return {std::max(static_cast<float>(least) / unit, 0.0F), static_cast<float>(most) / unit};
}

/// Of the number that a material takes from it.
ValueRange range_of(const ImageTexture& texture) {
    const bool takes_alpha = texture.channel == Channel::alpha;
    if (!texture.image || (takes_alpha && texture.image->channels % 2 != 0)) {
        return {};
    }
    const Image& image = *texture.image;
    const int color = image.channels >= 3 ? static_cast<int>(texture.channel) : 0;
    const ValueRange range = std::visit(
        [&](const auto& texels) {
            return range_of_channel(texels, takes_alpha ? image.channels - 1 : color, image.channels);
        },
        image.texels);
    return texture.srgb && !takes_alpha ? ValueRange{decode_srgb(range.least), decode_srgb(range.most)}
                                        : range;
}

/// `range` gives the values of a parameter. It is asked only where they matter.
template <class Range>
Sharpness sharpness_within(const Material& material, const Range& range) {
    if (material.shading != Shading::lit || material.alpha_mode == AlphaMode::add ||
        !material.visibility.scattered) {
        return Sharpness::dull;
    }
    if (material.transmission.factor > 0) {
        return Sharpness::specular;
    }
    const bool reflects = material.metallic.factor > 0 || material.specular.factor > 0;
    const float roughness =
        std::min(reflects ? range(material.roughness).least : 1,
                 material.clearcoat.factor > 0 ? range(material.clearcoat_roughness).least : 1);
    if (roughness > sharp_mirror_roughness) {
        return Sharpness::dull;
    }
    return is_smooth(roughness) ? Sharpness::specular : Sharpness::glossy;
}

}  // namespace

bool could_be_sharp(const Material& material) {
    return Sharpness::dull != sharpness_within(material, [](const Textured<float>& value) {
               return value.texture == no_texture ? ValueRange{value.factor, value.factor} : ValueRange{};
           });
}

std::vector<Sharpness> find_sharpness(const Scene& scene) {
    std::map<std::tuple<const Image*, Channel, bool>, ValueRange> known;
    const auto range = [&](const Textured<float>& value) -> ValueRange {
        if (value.texture == no_texture) {
            return {value.factor, value.factor};
        }
        const auto* texture = std::get_if<ImageTexture>(&scene.textures[value.texture]);
        if (texture == nullptr) {
            return {};
        }
        const auto [entry, is_new] =
            known.try_emplace({texture->image.get(), texture->channel, texture->srgb});
        if (is_new) {
            entry->second = range_of(*texture);
        }
        return {value.factor * entry->second.least, value.factor * entry->second.most};
    };
    std::vector<Sharpness> found;
    found.reserve(scene.materials.size());
    for (const Material& material : scene.materials) {
        const Sharpness mixed =
            material.mixed_material < found.size() ? found[material.mixed_material] : Sharpness::dull;
        found.push_back(std::max(mixed, sharpness_within(material, range)));
    }
    return found;
}

}  // namespace raykiln
