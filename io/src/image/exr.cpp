#include "image/exr.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <type_traits>

#include "image/encoder.h"
#include "image/exr_metadata.h"
#include "raykiln/scene/diagnostics.h"

namespace raykiln::io {
namespace {

/// The prefix of the film's mean in a file whose R, G and B are denoised.
constexpr std::string_view noisy_layer = "noisy.";

/// Rows that pass between a file and the film at once: several of OpenEXR's blocks, for its threads.
constexpr int band_height = 64;

/// A channel of the file, and where a rendering holds it.
template <class MaybeConstFloat>
struct ExrChannel {
    std::string name;
    MaybeConstFloat* first;
    /// Floats from one pixel to the next.
    std::size_t stride;
};

/// All channels, so that writing and reading cannot disagree.
template <class MaybeConstRendering>
auto channels_of(MaybeConstRendering& rendering) {
    using Value = std::conditional_t<std::is_const_v<MaybeConstRendering>, const float, float>;
    std::vector<ExrChannel<Value>> channels;
    const auto add = [&](std::string_view prefix, std::string_view letters, Value* first,
                         std::size_t stride) {
        for (std::size_t c = 0; c < letters.size(); ++c) {
            channels.push_back({std::string(prefix) + letters[c], first + c, stride});
        }
    };
    constexpr std::size_t pixel_floats = sizeof(FilmPixel) / sizeof(float);
    auto& pixel = rendering.film.pixels().front();
    if (!rendering.denoised.empty()) {
        add("", "RGB", rendering.denoised.front().getValue(), 3);
    }
    add(rendering.denoised.empty() ? "" : noisy_layer, "RGB", pixel.mean.data(), pixel_floats);
    add("", "A", &pixel.mean[3], pixel_floats);
    add("m2.", "RGB", pixel.m2.data(), pixel_floats);
    channels.push_back({"samples.count", &pixel.count, pixel_floats});
    for (const AovLayout& layout : aov_layouts) {
        if (rendering.film.aovs().has(layout.aov)) {
            add(std::string(layout.name) + '.', layout.channels, rendering.film.layer(layout.aov).data(),
                layout.channels.size());
        }
    }
    return channels;
}

/// Calls `step(rows, the number of their first pixel)` from the top down, for as long as it returns true.
template <class Step>
bool for_each_band(const PixelWindow& window, int height, Step step) {
    std::size_t first_pixel = 0;
    for (PixelWindow rows = window; rows.y0 < window.y1; rows.y0 = rows.y1) {
        rows.y1 = rows.y0 + std::min(height, window.y1 - rows.y0);
        if (!step(rows, first_pixel)) {
            return false;
        }
        first_pixel += rows.area();
    }
    return true;
}

constexpr std::uint64_t max_film_pixels = std::uint64_t{1} << 30;

PixelWindow checked_data_window(const OIIO::ImageSpec& spec) {
    const bool is_inside = spec.full_x == 0 && spec.full_y == 0 && spec.x >= 0 && spec.y >= 0 &&
                           spec.width > 0 && spec.height > 0 &&
                           spec.width <= std::int64_t{spec.full_width} - spec.x &&
                           spec.height <= std::int64_t{spec.full_height} - spec.y;
    if (!is_inside) {
        throw Error("the data window is not inside the image");
    }
    if (spec.image_pixels() > max_film_pixels) {
        throw Error(fmt::format("{} x {} is more than the limit of {} pixels", spec.width, spec.height,
                                max_film_pixels));
    }
    return {spec.x, spec.y, spec.x + spec.width, spec.y + spec.height};
}

/// OpenImageIO crashes when it is asked for the scanlines of a tiled file.
bool read_band(OIIO::ImageInput& input, const PixelWindow& rows, float* values) {
    const int channels = input.spec().nchannels;
    if (input.spec().tile_height > 0) {
        return input.read_tiles(0, 0, rows.x0, rows.x1, rows.y0, rows.y1, 0, 1, 0, channels, OIIO::TypeFloat,
                                values);
    }
    return input.read_scanlines(0, 0, rows.y0, rows.y1, 0, 0, channels, OIIO::TypeFloat, values);
}

void read_channels(OIIO::ImageInput& input, const PixelWindow& window,
                   const std::vector<ExrChannel<float>>& channels) {
    const OIIO::ImageSpec& spec = input.spec();
    std::vector<std::size_t> places;
    for (const ExrChannel<float>& channel : channels) {
        const int place = spec.channelindex(channel.name);
        if (place < 0) {
            throw Error(fmt::format("the channel {} is missing", channel.name));
        }
        places.push_back(static_cast<std::size_t>(place));
    }
    const auto file_channels = static_cast<std::size_t>(spec.nchannels);
    std::vector<float> band;
    const int height = spec.tile_height > 0 ? spec.tile_height : band_height;
    const bool is_whole =
        for_each_band(window, height, [&](const PixelWindow& rows, std::size_t first_pixel) {
            band.resize(rows.area() * file_channels);
            if (!read_band(input, rows, band.data())) {
                return false;
            }
            for (std::size_t i = 0; i < rows.area(); ++i) {
                for (std::size_t c = 0; c < channels.size(); ++c) {
                    channels[c].first[(first_pixel + i) * channels[c].stride] =
                        band[i * file_channels + places[c]];
                }
            }
            return true;
        });
    if (!is_whole) {
        throw Error("damaged or truncated: " + input.geterror());
    }
}

void read_pixels(OIIO::ImageInput& input, Rendering& rendering) {
    const OIIO::ImageSpec& spec = input.spec();
    const PixelWindow window = checked_data_window(spec);
    rendering.film = Film(window, rendering.settings.aovs);
    if (spec.channelindex(std::string(noisy_layer) + 'R') >= 0) {
        rendering.denoised.resize(window.area(), Rgb(0));
    }
    const std::vector<ExrChannel<float>> channels = channels_of(rendering);
    for (const ExrChannel<float>& channel : channels) {
        if (const int place = spec.channelindex(channel.name);
            place >= 0 && spec.channelformat(place) != OIIO::TypeFloat) {
            throw Error(fmt::format("the channel {} is not of 32-bit floats", channel.name));
        }
    }
    read_channels(input, window, channels);
}

/// The colour of an image that holds no film, and its alpha if it has one.
Rendering read_means(OIIO::ImageInput& input) {
    const OIIO::ImageSpec& spec = input.spec();
    Rendering image{.film = Film(checked_data_window(spec)),
                    .settings = {.size = {spec.full_width, spec.full_height},
                                 .transparent = spec.channelindex("A") >= 0}};
    std::ranges::fill(image.film.pixels(), FilmPixel{.mean = {0, 0, 0, 1}});
    std::vector<ExrChannel<float>> channels = channels_of(image);
    channels.resize(image.settings.transparent ? 4 : 3);
    read_channels(input, image.film.window(), channels);
    return image;
}

bool write_pixels(const std::vector<ExrChannel<const float>>& channels, const PixelWindow& window,
                  OIIO::ImageOutput& output) {
    std::vector<float> band;
    return for_each_band(window, band_height, [&](const PixelWindow& rows, std::size_t first_pixel) {
        band.resize(rows.area() * channels.size());
        for (std::size_t i = 0; i < rows.area(); ++i) {
            for (std::size_t c = 0; c < channels.size(); ++c) {
                band[i * channels.size() + c] = channels[c].first[(first_pixel + i) * channels[c].stride];
            }
        }
        return output.write_scanlines(rows.y0, rows.y1, 0, OIIO::TypeFloat, band.data());
    });
}

std::unique_ptr<OIIO::ImageInput> open_exr(const std::filesystem::path& path) {
    if (!std::ifstream(path)) {
        throw Error("cannot read: " + std::generic_category().message(errno));
    }
    std::unique_ptr<OIIO::ImageInput> input = OIIO::ImageInput::create("openexr");
    if (!input || !input->valid_file(path.string())) {
        throw Error("not an OpenEXR file");
    }
    OIIO::ImageSpec spec;
    if (!input->open(path.string(), spec)) {
        throw Error("damaged or truncated: " + input->geterror());
    }
    if (spec.deep) {
        throw Error("a deep image, which must be flattened first");
    }
    return input;
}

/// Tools that compress a file again keep its attributes, though the film is no longer exact.
void check_lossless(const OIIO::ImageSpec& spec) {
    const std::string method = spec.get_string_attribute("compression");
    if (method == "pxr24" || method.starts_with("dwa")) {
        throw Error(fmt::format("its samples were rounded by the lossy compression {}", method));
    }
}

}  // namespace

void write_exr(const Rendering& rendering, const std::filesystem::path& path) {
    const PixelWindow& window = rendering.film.window();
    assert(window.area() > 0 && rendering.film.aovs() == rendering.settings.aovs);
    assert(rendering.denoised.empty() || rendering.denoised.size() == window.area());
    const std::vector<ExrChannel<const float>> channels = channels_of(rendering);
    OIIO::ImageSpec spec(window.width(), window.height(), static_cast<int>(channels.size()), OIIO::TypeFloat);
    spec.x = window.x0;
    spec.y = window.y0;
    std::ranges::transform(channels, spec.channelnames.begin(), &ExrChannel<const float>::name);
    // Noise hardly packs, so higher levels only cost time. A checkpoint is soon replaced, so it packs least.
    spec.attribute("compression", rendering.unfinished_at ? "rle" : "zip:1");
    store_metadata(rendering, spec);
    if (!rendering.denoised.empty()) {
        spec.attribute("raykiln/denoised", 1);
    }
    encode_image(
        "openexr", spec, [&](OIIO::ImageOutput& output) { return write_pixels(channels, window, output); },
        path);
}

Rendering read_exr(const std::filesystem::path& path) {
    const std::unique_ptr<OIIO::ImageInput> input = open_exr(path);
    Rendering rendering = load_metadata(input->spec());
    read_pixels(*input, rendering);
    return rendering;
}

AnyImage read_any_exr(const std::filesystem::path& path) {
    const std::unique_ptr<OIIO::ImageInput> input = open_exr(path);
    // Tools that pick channels or narrow them keep the attributes, so those alone prove nothing.
    const OIIO::ImageSpec& spec = input->spec();
    const int moment = spec.channelindex("m2.R");
    if (moment < 0 || spec.channelformat(moment) != OIIO::TypeFloat ||
        spec.find_attribute("raykiln/formatVersion") == nullptr) {
        return {read_means(*input), ImageKind::linear};
    }
    AnyImage image{load_metadata(spec)};
    read_pixels(*input, image.rendering);
    return image;
}

ExrHeader read_exr_header(const std::filesystem::path& path) {
    try {
        const OIIO::ImageSpec spec = open_exr(path)->spec();
        ExrHeader header{load_metadata(spec), checked_data_window(spec),
                         spec.get_string_attribute("software")};
        check_lossless(spec);
        return header;
    } catch (const Error& error) {
        throw Error(path.string() + ": " + error.what());
    }
}

bool is_unfinished_exr(const std::filesystem::path& path) {
    try {
        return is_unfinished(open_exr(path)->spec());
    } catch (const Error&) {
        return false;
    }
}

}  // namespace raykiln::io
