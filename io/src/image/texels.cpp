#include "image/texels.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <type_traits>

namespace raykiln::io {
namespace {

float texel_value(const Image& image, std::size_t texel, int channel) {
    return std::visit(
        [&]<class T>(const std::vector<T>& values) {
            const float full = std::is_integral_v<T> ? static_cast<float>(std::numeric_limits<T>::max()) : 1;
            return static_cast<float>(values[texel * image.channels + channel]) / full;
        },
        image.texels);
}

/// Where a channel is stored. None for an alpha that the image lacks.
std::optional<int> stored_channel(const Image& image, Channel channel) {
    if (channel == Channel::alpha) {
        return image.channels % 2 == 0 ? std::optional(image.channels - 1) : std::nullopt;
    }
    return image.channels > 2 ? static_cast<int>(channel) : 0;
}

/// The share of the texels, of some thousands spread over the image, for which `holds` is true.
template <class Predicate>
double share_of_texels(const Image& image, Predicate holds) {
    constexpr std::size_t most_samples = 1 << 14;
    constexpr std::size_t large_prime = 2'654'435'761;  // As a stride, it follows no column.
    const std::size_t samples = std::min(texel_count(image), most_samples);
    std::size_t count = 0;
    for (std::size_t i = 0; i < samples; ++i) {
        count += holds(i * large_prime % texel_count(image)) ? 1 : 0;
    }
    return static_cast<double>(count) / static_cast<double>(samples);
}

}  // namespace

Coverage coverage_of(const Image& image, Channel channel) {
    // Lossy compression leaves neither at its end.
    constexpr float clear_below = 0.05F;
    constexpr float solid_above = 0.95F;
    const std::optional<int> stored = stored_channel(image, channel);
    if (!stored) {
        return {};
    }
    return {
        share_of_texels(image, [&](std::size_t i) { return texel_value(image, i, *stored) < clear_below; }),
        share_of_texels(image, [&](std::size_t i) { return texel_value(image, i, *stored) > solid_above; })};
}

/// Normal maps are mostly blue, and their texels are unit vectors. Heights are grey.
bool is_normal_map(const Image& image) {
    constexpr float least_lead_of_blue = 0.2F;
    constexpr float length_tolerance = 0.3F;
    const auto is_normal = [&](std::size_t i) {
        const V3f n =
            V3f(texel_value(image, i, 0), texel_value(image, i, 1), texel_value(image, i, 2)) * 2 - V3f(1);
        return n.z > std::max(n.x, n.y) + least_lead_of_blue && std::abs(n.length() - 1) < length_tolerance;
    };
    return image.channels > 2 && share_of_texels(image, is_normal) > 0.5;
}

Image normals_from_heights(const Image& heights, Channel channel) {
    // Files give no depth, so white is taken to stand above black by this share of the image's size.
    constexpr float relief = 0.01F;
    const float slope_per_step = relief * static_cast<float>(std::max(heights.width, heights.height));
    const int stored = stored_channel(heights, channel).value_or(0);
    const auto height = [&](int x, int y) {
        const std::size_t row = (y + heights.height) % heights.height;
        return texel_value(heights, row * heights.width + (x + heights.width) % heights.width, stored);
    };
    std::vector<std::uint16_t> texels;
    texels.reserve(3 * texel_count(heights));
    for (int y = 0; y < heights.height; ++y) {
        for (int x = 0; x < heights.width; ++x) {
            // Rows run against v.
            const V3d normal = V3d(height(x - 1, y) - height(x + 1, y), height(x, y + 1) - height(x, y - 1),
                                   2 / slope_per_step)
                                   .normalized();
            for (int i = 0; i < 3; ++i) {
                texels.push_back(static_cast<std::uint16_t>(std::lround((normal[i] + 1) / 2 * 65535)));
            }
        }
    }
    return {heights.width, heights.height, 3, std::move(texels)};
}

Image roughness_from_gloss(const Image& image, float gloss) {
    const std::optional<int> stored = stored_channel(image, Channel::alpha);
    std::vector<std::uint8_t> roughness(texel_count(image));
    for (std::size_t i = 0; i < roughness.size(); ++i) {
        const float alpha = stored ? std::min(texel_value(image, i, *stored), 1.0F) : 1;
        roughness[i] = static_cast<std::uint8_t>(std::lround(255 * (1 - gloss * alpha)));
    }
    return {image.width, image.height, 1, std::move(roughness)};
}

}  // namespace raykiln::io
