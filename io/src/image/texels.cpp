#include "image/texels.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>

namespace raykiln::io {
namespace {

template <class T>
float unit_value(T sample) {
    return static_cast<float>(sample) /
           (std::is_integral_v<T> ? static_cast<float>(std::numeric_limits<T>::max()) : 1);
}

float texel_value(const Image& image, std::size_t texel, int channel) {
    return std::visit(
        [&](const auto& values) { return unit_value(values[texel * image.channels + channel]); },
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

/// One channel of a row, with a further value at each end: the nearest, or that from the other end.
void read_padded_row(const Image& image, int y, int channel, bool wraps, std::vector<float>& row) {
    const auto width = static_cast<std::size_t>(image.width);
    row.resize(width + 2);
    std::visit(
        [&]<class T>(const std::vector<T>& values) {
            const T* const first = &values[y * width * image.channels + channel];
            for (std::size_t x = 0; x < width; ++x) {
                row[x + 1] = unit_value(first[x * image.channels]);
            }
        },
        image.texels);
    row.front() = row[wraps ? width : 1];
    row.back() = row[wraps ? 1 : width];
}

/// From three padded rows of heights. `run` is the distance across two texels, in units of height.
void write_row_of_normals(std::span<const float> above, std::span<const float> here,
                          std::span<const float> below, double run, std::uint16_t* normals) {
    for (std::size_t x = 1; x + 1 < here.size(); ++x) {
        // Rows run against v.
        const V3d normal(here[x - 1] - here[x + 1], below[x] - above[x], run);
        const double length = std::sqrt(normal.length2());
        for (const double component : {normal.x, normal.y, normal.z}) {
            // Rounds without the call of `lround`, which would take most of the time.
            const auto halves = static_cast<int>((component / length + 1) * 65535);
            *normals++ = static_cast<std::uint16_t>((halves + 1) / 2);
        }
    }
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

Image normals_from_heights(const Image& heights, Channel channel, bool wraps) {
    // Files give no depth, so white is taken to stand above black by this share of the image's size.
    constexpr float relief = 0.01F;
    const float slope_per_step = relief * static_cast<float>(std::max(heights.width, heights.height));
    const int stored = stored_channel(heights, channel).value_or(0);
    const auto read_row = [&](int y, std::vector<float>& row) {
        const int inside =
            wraps ? (y + heights.height) % heights.height : std::clamp(y, 0, heights.height - 1);
        read_padded_row(heights, inside, stored, wraps, row);
    };
    constexpr std::size_t rows_per_task = 32;
    std::vector<std::uint16_t> texels(3 * texel_count(heights));
    tbb::parallel_for(tbb::blocked_range(0, heights.height, rows_per_task), [&](const auto& rows) {
        std::vector<float> above;
        std::vector<float> here;
        std::vector<float> below;
        read_row(rows.begin() - 1, here);
        read_row(rows.begin(), below);
        for (int y = rows.begin(); y < rows.end(); ++y) {
            above.swap(here);
            here.swap(below);
            read_row(y + 1, below);
            write_row_of_normals(above, here, below, 2 / slope_per_step,
                                 &texels[std::size_t{3} * y * heights.width]);
        }
    });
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
