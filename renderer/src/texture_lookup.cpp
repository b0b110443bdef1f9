#include "texture_lookup.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <type_traits>

#include "raykiln/scene/diagnostics.h"

namespace raykiln {
namespace {

/// The part after the point, in [0, 1]; 0 for what is not finite.
float fraction_of(float x) {
    const float fraction = x - std::floor(x);
    return fraction >= 0 ? fraction : 0;
}

float saturated(float x) { return x > 0 ? std::min(x, 1.0F) : 0; }

Rgba opaque(const Rgb& color) { return {color.x, color.y, color.z, 1}; }

Rgba blend(const Rgba& a, const Rgba& b, float t) { return a + (b - a) * t; }

/// IEC 61966-2-1.
float linear_from_srgb(float value) {
    return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

template <class Texel>
float decode_texel(Texel texel, bool srgb) {
    float value = texel;
    if constexpr (std::is_integral_v<Texel>) {
        value /= std::numeric_limits<Texel>::max();
    }
    return srgb ? linear_from_srgb(value) : value;
}

/// The value of each byte: linear, then sRGB-encoded.
const auto byte_values = [] {
    std::array<std::array<float, 256>, 2> values{};
    for (std::size_t i = 0; i < values[0].size(); ++i) {
        values[0][i] = decode_texel(static_cast<std::uint8_t>(i), false);
        values[1][i] = linear_from_srgb(values[0][i]);
    }
    return values;
}();

float decode_texel(std::uint8_t texel, bool srgb) { return byte_values[srgb ? 1 : 0][texel]; }

/// Brings a coordinate into [0, 1].
float wrapped(float coordinate, Wrap wrap) {
    if (wrap == Wrap::repeat) {
        return fraction_of(coordinate);
    }
    return wrap == Wrap::clamp ? saturated(coordinate) : 1 - std::abs(2 * fraction_of(coordinate / 2) - 1);
}

int nearest_texel(float coordinate, int size, Wrap wrap) {
    return std::min(static_cast<int>(wrapped(coordinate, wrap) * static_cast<float>(size)), size - 1);
}

struct TexelPair {
    int first;
    int second;
    float weight_of_second;
};

TexelPair texels_around(float coordinate, int size, Wrap wrap) {
    // One texel is added, so that the conversion rounds down.
    const float place = wrapped(coordinate, wrap) * static_cast<float>(size) + 0.5F;
    const int after = std::min(static_cast<int>(place), size);
    const int before_start = wrap == Wrap::repeat ? size - 1 : 0;
    return {after == 0 ? before_start : after - 1, after == size ? size - 1 - before_start : after,
            place - static_cast<float>(after)};
}

/// `place` is from the top left.
template <class Texel>
Rgba filter_image(const ImageTexture& texture, const std::vector<Texel>& texels, V2f place) {
    const Image& image = *texture.image;
    const std::size_t step = image.channels >= 3 ? 1 : 0;
    const auto texel = [&](std::size_t x, std::size_t y) {
        const Texel* first = &texels[(y * image.width + x) * image.channels];
        return Rgba(decode_texel(first[0], texture.srgb), decode_texel(first[step], texture.srgb),
                    decode_texel(first[2 * step], texture.srgb),
                    image.channels % 2 == 0 ? decode_texel(first[image.channels - 1], false) : 1);
    };
    if (texture.filter == TextureFilter::nearest) {
        return texel(nearest_texel(place.x, image.width, texture.wrap_u),
                     nearest_texel(place.y, image.height, texture.wrap_v));
    }
    const TexelPair x = texels_around(place.x, image.width, texture.wrap_u);
    const TexelPair y = texels_around(place.y, image.height, texture.wrap_v);
    return blend(blend(texel(x.first, y.first), texel(x.second, y.first), x.weight_of_second),
                 blend(texel(x.first, y.second), texel(x.second, y.second), x.weight_of_second),
                 y.weight_of_second);
}

Rgba color_at(const CheckerTexture& checker, V2f uv) {
    const auto is_odd = [](float x) { return fraction_of(x / 2) >= 0.5F; };
    return opaque(is_odd(uv.x * checker.squares.x) == is_odd(uv.y * checker.squares.y) ? checker.even
                                                                                       : checker.odd);
}

Rgba color_at(const RampTexture& ramp, V2f uv) {
    return blend(opaque(ramp.bottom), opaque(ramp.top), saturated(uv.y));
}

Rgba color_at(const ImageTexture& texture, V2f uv) {
    if (!texture.image) {
        return opaque(Rgb(0.5F));
    }
    const V2f place = image_coordinates(texture, uv);
    return std::visit(
        [&](const auto& texels) {
            return filter_image(texture, texels, {place.x, 1 - place.y});
        },
        texture.image->texels);
}

}  // namespace

Rgba look_up(const Texture& texture, V2f uv) {
    return std::visit([&](const auto& kind) { return color_at(kind, uv); }, texture);
}

void check_texture(const Texture& texture) {
    const auto* file = std::get_if<ImageTexture>(&texture);
    if (file == nullptr || !file->image) {
        return;
    }
    const Image& image = *file->image;
    const std::size_t count = std::visit([](const auto& texels) { return texels.size(); }, image.texels);
    if (image.width < 1 || image.height < 1 || image.channels < 1 || image.channels > 4 ||
        count != static_cast<std::size_t>(image.width) * image.height * image.channels) {
        throw Error("the size of texture '" + file->path + "' does not match its texels");
    }
}

}  // namespace raykiln
