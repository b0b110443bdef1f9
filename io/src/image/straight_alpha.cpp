#include "image/straight_alpha.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "conventions/srgb.h"

namespace raykiln::io {
namespace {

/// Decoders differ in whether they announce straight alpha, so each format is judged by its own rule.
bool is_premultiplied(const FileHeader& file, const ImageHeader& decoded) {
    constexpr int premultiplied_targa = 4;
    if (file.format == "tiff" || (file.format == "heif" && decoded.channels.size() == 4)) {
        return int_attribute(decoded.attributes, "oiio:UnassociatedAlpha") == 0;
    }
    return file.is_premultiplied || file.format == "openexr" ||
           int_attribute(decoded.attributes, "targa:alpha_type") == premultiplied_targa;
}

/// Calls `visit(colour sample, alpha)` where alpha is between 0 and `full`. At 0 there is nothing to divide
/// by.
template <class Sample, class Visit>
void for_each_translucent(std::vector<Sample>& samples, int channels, Sample full, const Visit& visit) {
    for (std::size_t texel = 0; texel < samples.size(); texel += channels) {
        const Sample alpha = samples[texel + channels - 1];
        for (int c = 0; alpha > 0 && alpha < full && c < channels - 1; ++c) {
            visit(samples[texel + c], alpha);
        }
    }
}

void unpremultiply(std::vector<float>& samples, int channels) {
    for_each_translucent(samples, channels, 1.0F, [](float& color, float alpha) { color /= alpha; });
}

/// Files do not say whether integers were multiplied after their sRGB encoding, as is usual, or before it.
/// But a product cannot exceed alpha, which rules out one or both. Where it rules out both, the label is
/// wrong.
template <class Sample>
void unpremultiply(std::vector<Sample>& samples, int channels) {
    constexpr Sample full = std::numeric_limits<Sample>::max();
    // Lossy compression lifts many samples a little, and some a lot.
    constexpr float tolerance = 0.04F;
    constexpr double tolerated_share = 0.05;
    const auto value = [](Sample sample) { return static_cast<float>(sample) / full; };
    const auto could_be_products = [&](const auto& decode) {
        std::size_t count = 0;
        std::size_t excesses = 0;
        for_each_translucent(samples, channels, full, [&](Sample color, Sample alpha) {
            ++count;
            excesses += decode(value(color)) > value(alpha) + tolerance ? 1 : 0;
        });
        return static_cast<double>(excesses) <= tolerated_share * static_cast<double>(count);
    };
    const auto divide = [&](const auto& decode, const auto& encode) {
        for_each_translucent(samples, channels, full, [&](Sample& color, Sample alpha) {
            const float straight = std::min(decode(value(color)) / value(alpha), 1.0F);
            color = static_cast<Sample>(std::lround(encode(straight) * full));
        });
    };
    const auto same = [](float x) { return x; };
    const auto to_linear = [](float x) { return decode_srgb(x); };
    if (could_be_products(same)) {
        divide(same, same);
    } else if (could_be_products(to_linear)) {
        divide(to_linear, [](float x) { return encode_srgb(x); });
    }
}

void color_transparent_texels(std::vector<std::uint8_t>& rgba, const std::array<std::uint8_t, 3>& color) {
    for (std::size_t texel = 0; texel < rgba.size(); texel += 4) {
        if (rgba[texel + 3] == 0) {
            std::ranges::copy(color, &rgba[texel]);
        }
    }
}

}  // namespace

void make_alpha_straight(Image& image, const FileHeader& file, const ImageHeader& decoded) {
    auto* const bytes = std::get_if<std::vector<std::uint8_t>>(&image.texels);
    if (file.transparent_color && bytes != nullptr && image.channels == 4) {
        color_transparent_texels(*bytes, *file.transparent_color);
    }
    // The decoder of Targa names no alpha in a grey image.
    const bool has_alpha =
        image.channels % 2 == 0 && (decoded.alpha_channel == image.channels - 1 || file.format == "targa");
    if (has_alpha && is_premultiplied(file, decoded)) {
        std::visit([&](auto& samples) { unpremultiply(samples, image.channels); }, image.texels);
    }
}

}  // namespace raykiln::io
