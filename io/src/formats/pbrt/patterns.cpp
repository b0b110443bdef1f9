#include "formats/pbrt/patterns.h"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "conventions/srgb.h"
#include "formats/pbrt/spectra.h"
#include "image/texels.h"
#include "raykiln/scene/internal/limits.h"
#include "raykiln/scene/internal/texture_lookup.h"

namespace raykiln::io::pbrt {
namespace {

/// An image up to this size is a checker or a gradient.
constexpr std::size_t most_drawn_texels = 4;
/// Each of those is baked as so many a side.
constexpr int drawn_texel_side = 64;
constexpr int usual_baked_side = 2048;
/// Patterns that repeat together only after more periods than this are baked over the unit square.
constexpr int most_common_periods = 16;
constexpr std::size_t most_inputs = 3;

bool is_drawn(const Image& image) { return texel_count(image) <= most_drawn_texels; }

V2i size_of(const Image& image) { return {image.width, image.height}; }

/// Of a texel, whose rows run from the top.
V2f centre_of(int x, int y, const V2i& size) {
    return {(static_cast<float>(x) + 0.5F) / static_cast<float>(size.x),
            1 - (static_cast<float>(y) + 0.5F) / static_cast<float>(size.y)};
}

Pattern in_image_space(Pattern pattern) {
    if (pattern.texture) {
        pattern.texture->image_from_uv = M33f();
    }
    return pattern;
}

template <class At>
std::vector<Rgb> evaluate_texels(const V2i& size, const At& at) {
    std::vector<Rgb> values(static_cast<std::size_t>(size.x) * size.y);
    tbb::parallel_for(0, size.y, [&](int y) {
        for (int x = 0; x < size.x; ++x) {
            values[static_cast<std::size_t>(y) * size.x + x] = at(centre_of(x, y, size));
        }
    });
    return values;
}

template <class Texel, class Encode>
std::shared_ptr<const Image> image_of(std::span<const Rgb> values, const V2i& size, int channels,
                                      const Encode& encode) {
    std::vector<Texel> texels(values.size() * channels);
    tbb::parallel_for(0, size.y, [&](int y) {
        const std::size_t first = static_cast<std::size_t>(y) * size.x;
        for (std::size_t i = first; i < first + size.x; ++i) {
            for (int channel = 0; channel < channels; ++channel) {
                texels[i * channels + channel] = encode(values[i][channel], channel);
            }
        }
    });
    return std::make_shared<const Image>(Image{size.x, size.y, channels, std::move(texels)});
}

/// Bytes are shaded fastest, and so they are used unless a source had more.
void store_texels(std::span<const Rgb> values, const V2i& size, bool needs_floats, Pattern& pattern) {
    Rgb most(0);
    bool is_grey = true;
    for (const Rgb& value : values) {
        most = {std::max(most.x, value.x), std::max(most.y, value.y), std::max(most.z, value.z)};
        is_grey = is_grey && value.x == value.y && value.y == value.z;
    }
    const auto share = [&](float value, int channel) { return value > 0 ? value / most[channel] : 0; };
    const auto byte = [&](float value, int channel) { return byte_of(encode_srgb(share(value, channel))); };
    const int channels = is_grey ? 1 : 3;
    pattern.factor = most;
    pattern.texture->srgb = !needs_floats;
    pattern.texture->image = needs_floats ? image_of<float>(values, size, channels, share)
                                          : image_of<std::uint8_t>(values, size, channels, byte);
}

/// The rate at which all the textures repeat along an axis.
float common_frequency(std::span<const ImageTexture> textures, int axis) {
    float lowest = std::numeric_limits<float>::infinity();
    for (const ImageTexture& texture : textures) {
        const float frequency = std::abs(texture.image_from_uv[axis][axis]);
        lowest = frequency > 0 ? std::min(lowest, frequency) : lowest;
    }
    for (int periods = 1; periods <= most_common_periods && std::isfinite(lowest); ++periods) {
        const float common = lowest / static_cast<float>(periods);
        if (std::ranges::all_of(textures, [&](const ImageTexture& texture) {
                return texture.wrap_u == Wrap::repeat &&
                       std::abs(std::remainder(texture.image_from_uv[axis][axis] / common, 1.0F)) < 1e-3F;
            })) {
            return common;
        }
    }
    return 1;
}

/// A texture without texels, on which all the others can be drawn.
struct Canvas {
    ImageTexture texture;
    V2i size{1, 1};
    /// Whether they all have its mapping.
    bool is_shared = false;
    /// Whether it has far fewer texels than one of them.
    bool is_coarse = false;
};

Canvas canvas_for(std::span<const ImageTexture> textures) {
    Canvas canvas{textures[0]};
    ImageTexture& own = canvas.texture;
    canvas.is_shared = std::ranges::all_of(textures, [&](const ImageTexture& texture) {
        return texture.image_from_uv == own.image_from_uv && texture.wrap_u == own.wrap_u;
    });
    if (!canvas.is_shared) {
        own.image_from_uv.setScale(V2f(common_frequency(textures, 0), common_frequency(textures, 1)));
        own.wrap_u = own.wrap_v = Wrap::repeat;
    }
    for (const ImageTexture& texture : textures) {
        const bool is_exact = textures.size() == 1 && texture.filter == TextureFilter::nearest;
        const V2i size =
            size_of(*texture.image) * (is_drawn(*texture.image) && !is_exact ? drawn_texel_side : 1);
        for (int axis = 0; axis < 2; ++axis) {
            const double repeats =
                canvas.is_shared
                    ? 1
                    : std::abs(double{texture.image_from_uv[axis][axis]} / own.image_from_uv[axis][axis]);
            const double side =
                std::min<double>(size[axis] * repeats, std::max(size[axis], usual_baked_side));
            canvas.is_coarse =
                canvas.is_coarse || size[axis] * repeats > (is_drawn(*texture.image) ? 16 : 2) * side;
            canvas.size[axis] = std::max(canvas.size[axis], static_cast<int>(std::lround(side)));
        }
        own.filter = texture.filter == TextureFilter::nearest ? own.filter : TextureFilter::bilinear;
    }
    return canvas;
}

}  // namespace

Rgb Pattern::at(const V2f& uv) const {
    if (!texture) {
        return factor;
    }
    return factor * rgb_of(raykiln::look_up(*texture, uv));
}

Rgb Pattern::mean() const {
    constexpr int side = 64;
    const Pattern own = in_image_space(*this);
    V3d sum(0);
    for (int i = 0; texture && i < side * side; ++i) {
        sum += V3d(own.at(centre_of(i % side, i / side, V2i(side))));
    }
    return texture ? Rgb(V3f(sum / (side * side))) : factor;
}

Pattern Pattern::times(const Rgb& scale) const {
    return {clamped(factor * scale, -max_strength, max_strength), texture, projection};
}

ImageTexture four_texels(std::span<const Rgb, 4> values) {
    const std::array from_top{values[2], values[3], values[0], values[1]};
    return {.image = image_of<float>(from_top, {2, 2}, 3,
                                     [](float value, int /*channel*/) { return std::max(value, 0.0F); })};
}

void Baker::count_loaded(const Image& image) { texels_left_ += texels_ratio * texel_count(image); }

void Baker::take(const V2i& size, const Place& place) {
    const std::uint64_t texels = static_cast<std::uint64_t>(size.x) * size.y;
    if (texels > texels_left_) {
        place.fail(
            fmt::format("the textures that are made from others, or darkened by coats, pass the limit of {} "
                        "texels plus {} times "
                        "those of the images",
                        base_texels, texels_ratio));
    }
    texels_left_ -= texels;
}

Pattern Baker::combine(std::vector<Pattern> inputs, const Place& place, const Function& function) {
    std::vector<ImageTexture> textures;
    Pattern result;
    for (Pattern& input : inputs) {
        if (input.texture && !textures.empty() && input.projection != result.projection) {
            place.warn("textures with different kinds of mapping cannot be combined, so one is made even");
            input = {input.mean()};
        } else if (input.texture) {
            textures.push_back(*input.texture);
            result.projection = input.projection;
        }
    }
    const auto value_at = [&](const V2f& uv) {
        std::array<Rgb, most_inputs> values;
        std::ranges::transform(inputs, values.begin(), [&](const Pattern& input) { return input.at(uv); });
        return clamped(function({values.data(), inputs.size()}), 0, max_strength);
    };
    if (textures.empty()) {
        return {value_at(V2f(0))};
    }
    const Canvas canvas = canvas_for(textures);
    take(canvas.size, place);
    if (canvas.is_coarse) {
        place.warn("textures of very different scales are combined, so the finer one loses detail");
    }
    V2f period(1);
    if (canvas.is_shared) {
        std::ranges::transform(inputs, inputs.begin(), in_image_space);
    } else {
        period /= V2f(canvas.texture.image_from_uv[0][0], canvas.texture.image_from_uv[1][1]);
    }
    const std::vector<Rgb> values = evaluate_texels(
        canvas.size,
        [&](const V2f& at) {  // Steps by irrational shares of a texel do not beat with a fine pattern.
            const V2f texel = at * V2f(canvas.size);
            const auto offset = [&](float x, float y) {
                return std::remainder(texel.x * x + texel.y * y, 1.0F);
            };
            const V2f jitter =
                canvas.is_coarse
                    ? V2f(offset(0.7548777F, 0.5698403F), offset(0.381966F, 0.4142136F)) / V2f(canvas.size)
                    : V2f(0);
            return value_at((at + jitter) * period);
        });
    const bool needs_floats =
        values.size() <= most_drawn_texels || std::ranges::any_of(textures, [](const ImageTexture& texture) {
            return holds_floats(*texture.image) && !is_drawn(*texture.image);
        });
    result.texture = canvas.texture;
    store_texels(values, canvas.size, needs_floats, result);
    return result;
}

/// `make` may change only the factor and the texels.
Pattern Baker::remembered(const Pattern& input, const std::string& key,
                          const std::function<Pattern()>& make) {
    const ImageTexture& source = *input.texture;
    const std::string whole_key = fmt::format("{} {} {} {} {} {}", key, input.factor.x, input.factor.y,
                                              input.factor.z, source.srgb, static_cast<int>(source.wrap_u));
    auto found = baked_.find({source.image.get(), whole_key});
    if (found == baked_.end()) {
        found = baked_.emplace(std::pair(source.image.get(), whole_key), Baked{source.image, make()}).first;
    }
    const Pattern& baked = found->second.result;
    Pattern result{baked.factor, source, input.projection};
    result.texture->image = baked.texture->image;
    result.texture->srgb = baked.texture->srgb;
    return result;
}

Pattern Baker::map(const Pattern& input, const std::string& key, const Place& place,
                   const std::function<Rgb(const Rgb&)>& function) {
    const auto make = [&] {
        return combine({input}, place, [&](std::span<const Rgb> values) { return function(values[0]); });
    };
    return input.texture ? remembered(input, key, make) : make();
}

Pattern Baker::product(const Pattern& a, const Pattern& b, const Place& place) {
    if (!a.texture || !b.texture) {
        return a.texture ? a.times(b.factor) : b.times(a.factor);
    }
    return combine({a, b}, place, [](std::span<const Rgb> values) { return values[0] * values[1]; });
}

Pattern Baker::mix(const Pattern& a, const Pattern& b, const Pattern& share_of_b, const Place& place) {
    return combine({share_of_b, a, b}, place, [](std::span<const Rgb> values) {
        return values[1] + (values[2] - values[1]) * values[0];
    });
}

Pattern Baker::with_black_border(const Pattern& input, const Place& place) {
    const V2i inner = size_of(*input.texture->image);
    const V2i outer = inner + V2i(2);
    const M33f outer_from_inner =
        M33f().setScale(V2f(inner) / V2f(outer)) * M33f().setTranslation(V2f(1) / V2f(outer));
    Pattern result = remembered(input, "border", [&] {
        take(outer, place);
        Pattern own = in_image_space(input);
        const std::vector<Rgb> values = evaluate_texels(outer, [&](const V2f& at) {
            const V2f uv = (at * V2f(outer) - V2f(1)) / V2f(inner);
            return std::min(uv.x, uv.y) > 0 && std::max(uv.x, uv.y) < 1 ? own.at(uv) : Rgb(0);
        });
        store_texels(values, outer, holds_floats(*input.texture->image), own);
        return own;
    });
    result.texture->image_from_uv *= outer_from_inner;
    result.texture->wrap_u = result.texture->wrap_v = Wrap::clamp;
    return result;
}

Pattern Baker::normals_of(const Pattern& heights, const Place& place) {
    const M33f& mapping = heights.texture->image_from_uv;
    const V2f frequency(std::abs(mapping[0][0]), std::abs(mapping[1][1]));
    const Pattern unscaled{Rgb(1), heights.texture, heights.projection};
    return remembered(
               unscaled, fmt::format("slopes {} {}", frequency.x, frequency.y),
               [&] {
                   Pattern own = in_image_space(unscaled);
                   const V2i size =
                       size_of(*own.texture->image) * (is_drawn(*own.texture->image) ? drawn_texel_side : 1);
                   take(size, place);
                   const V2f step = V2f(1) / V2f(size);
                   const std::vector<Rgb> slopes = evaluate_texels(size, [&](const V2f& at) {
                       const auto fall = [&](const V2f& by) { return own.at(at - by).x - own.at(at + by).x; };
                       const V2f slope = V2f(fall({step.x, 0}), fall({0, step.y})) * frequency / (step * 2);
                       return clamped({slope.x, slope.y, 0}, -max_strength, max_strength);
                   });
                   float steepest = std::numeric_limits<float>::min();
                   for (const Rgb& slope : slopes) {
                       steepest = std::max({steepest, std::abs(slope.x), std::abs(slope.y)});
                   }
                   own.factor = Rgb(steepest);
                   own.texture->srgb = false;
                   // Bytes have no middle, and so would tilt what is flat.
                   own.texture->image =
                       image_of<std::uint16_t>(slopes, size, 3, [&](float slope, int channel) {
                           return static_cast<std::uint16_t>(
                               std::lround((channel == 2 ? 1 : (slope / steepest + 1) / 2) * 65535));
                       });
                   return own;
               })
        .times(heights.factor);
}

}  // namespace raykiln::io::pbrt
