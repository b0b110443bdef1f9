#include "image/exr.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "image/encoder.h"
#include "image/exr_metadata.h"
#include "raykiln/scene/diagnostics.h"

namespace raykiln::io {
namespace {

/// In the order of `FilmPixel`, so that a film is written straight from its own memory.
constexpr std::array film_channels{"R", "G", "B", "A", "m2.R", "m2.G", "m2.B", "samples.count"};
static_assert(sizeof(FilmPixel) == film_channels.size() * sizeof(float));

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

/// Where each of `film_channels` is among the channels of the file.
std::array<std::size_t, film_channels.size()> find_film_channels(const OIIO::ImageSpec& spec) {
    std::array<std::size_t, film_channels.size()> places{};
    for (std::size_t c = 0; c < places.size(); ++c) {
        const int place = spec.channelindex(film_channels[c]);
        if (place < 0 || spec.channelformat(place) != OIIO::TypeFloat) {
            throw Error(fmt::format("the channel {} is missing, or not of 32-bit floats", film_channels[c]));
        }
        places[c] = static_cast<std::size_t>(place);
    }
    return places;
}

Film read_film(OIIO::ImageInput& input) {
    constexpr int band_height = 64;
    const OIIO::ImageSpec& spec = input.spec();
    const PixelWindow window = checked_data_window(spec);
    const auto places = find_film_channels(spec);
    const auto channels = static_cast<std::size_t>(spec.nchannels);
    Film film(window);
    std::vector<float> band;
    for (int y = window.y0; y < window.y1; y += band_height) {
        const PixelWindow rows{window.x0, y, window.x1, y + std::min(band_height, window.y1 - y)};
        band.resize(rows.area() * channels);
        if (!input.read_scanlines(0, 0, rows.y0, rows.y1, 0, 0, spec.nchannels, OIIO::TypeFloat,
                                  band.data())) {
            throw Error("damaged or truncated: " + input.geterror());
        }
        FilmPixel* pixels = &film.at(window.x0, y);
        for (std::size_t i = 0; i < rows.area(); ++i) {
            const auto value = [&](std::size_t c) { return band[i * channels + places[c]]; };
            pixels[i] = {{value(0), value(1), value(2), value(3)}, {value(4), value(5), value(6)}, value(7)};
        }
    }
    return film;
}

}  // namespace

void write_exr(const Rendering& rendering, const std::filesystem::path& path) {
    const PixelWindow& window = rendering.film.window();
    OIIO::ImageSpec spec(window.width(), window.height(), film_channels.size(), OIIO::TypeFloat);
    spec.x = window.x0;
    spec.y = window.y0;
    spec.channelnames.assign(film_channels.begin(), film_channels.end());
    spec.attribute("compression", "zip:1");  // Noise hardly packs, so higher levels only cost time.
    store_metadata(rendering, spec);
    encode_image("openexr", spec, rendering.film.pixels().data(), path);
}

Rendering read_exr(const std::filesystem::path& path) {
    if (!std::ifstream(path)) {
        throw Error("cannot read: " + std::generic_category().message(errno));
    }
    const std::unique_ptr<OIIO::ImageInput> input = OIIO::ImageInput::create("openexr");
    if (!input || !input->valid_file(path.string())) {
        throw Error("not an OpenEXR file");
    }
    OIIO::ImageSpec spec;
    if (!input->open(path.string(), spec)) {
        throw Error("damaged or truncated: " + input->geterror());
    }
    Rendering rendering = load_metadata(spec);
    rendering.film = read_film(*input);
    return rendering;
}

}  // namespace raykiln::io
