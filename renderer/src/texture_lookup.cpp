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

Rgb blend(const Rgb& a, const Rgb& b, float t) { return a + (b - a) * t; }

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

float decode_texel(std::uint8_t texel, bool srgb) {
    static const auto tables = [] {
        std::array<std::array<float, 256>, 2> values{};
        for (std::size_t i = 0; i < values[0].size(); ++i) {
            values[0][i] = decode_texel<std::uint8_t>(static_cast<std::uint8_t>(i), false);
            values[1][i] = linear_from_srgb(values[0][i]);
        }
        return values;
    }();
    return tables[srgb ? 1 : 0][texel];
}

/// The two texels around a coordinate of a repeating image.
struct TexelPair {
    std::size_t first;
    std::size_t second;
    float weight_of_second;
};

TexelPair texels_around(float coordinate, int size) {
    // One texel is added, so that the conversion rounds down.
    const float place = fraction_of(coordinate) * static_cast<float>(size) + 0.5F;
    const int after = std::min(static_cast<int>(place), size);
    return {static_cast<std::size_t>(after == 0 ? size - 1 : after - 1),
            static_cast<std::size_t>(after == size ? 0 : after), place - static_cast<float>(after)};
}

template <class Texel>
Rgb filter_image(const Image& image, const std::vector<Texel>& texels, bool srgb, V2f uv) {
    const std::size_t channel_step = image.channels >= 3 ? 1 : 0;
    const auto texel = [&](std::size_t x, std::size_t y) {
        const Texel* first = &texels[(y * image.width + x) * image.channels];
        return Rgb(decode_texel(first[0], srgb), decode_texel(first[channel_step], srgb),
                   decode_texel(first[2 * channel_step], srgb));
    };
    const TexelPair x = texels_around(uv.x, image.width);
    const TexelPair y = texels_around(-uv.y, image.height);
    return blend(blend(texel(x.first, y.first), texel(x.second, y.first), x.weight_of_second),
                 blend(texel(x.first, y.second), texel(x.second, y.second), x.weight_of_second),
                 y.weight_of_second);
}

Rgb color_at(const CheckerTexture& checker, V2f uv) {
    const auto is_odd = [](float x) { return fraction_of(x / 2) >= 0.5F; };
    return is_odd(uv.x * checker.squares.x) == is_odd(uv.y * checker.squares.y) ? checker.even : checker.odd;
}

Rgb color_at(const RampTexture& ramp, V2f uv) {
    return blend(ramp.bottom, ramp.top, uv.y > 0 ? std::min(uv.y, 1.0F) : 0);
}

Rgb color_at(const ImageTexture& texture, V2f uv) {
    if (!texture.image) {
        return Rgb(0.5F);
    }
    return std::visit(
        [&](const auto& texels) { return filter_image(*texture.image, texels, texture.srgb, uv); },
        texture.image->texels);
}

}  // namespace

Rgb look_up(const Texture& texture, V2f uv) {
    return std::visit([&](const auto& kind) { return color_at(kind, uv); }, texture);
}

Rgb mean_color(const Texture& texture) {
    // Roberts's R2 sequence, whose irrational steps do not beat with a regular pattern.
    const V2f step(0.7548777F, 0.5698403F);
    constexpr int points = 1024;
    Rgb sum(0);
    for (int i = 0; i < points; ++i) {
        const V2f place = step * static_cast<float>(i);
        sum += look_up(texture, {fraction_of(place.x), fraction_of(place.y)});
    }
    return sum / points;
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
