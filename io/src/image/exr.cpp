#include "image/exr.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "image/exr_channels.h"
#include "image/exr_metadata.h"
#include "raykiln/io/internal/checkpoint.h"

namespace raykiln::io {
namespace {

/// The prefix of the film's mean in a file whose R, G and B are denoised.
constexpr std::string_view noisy_layer = "noisy.";

/// All channels, so that writing and reading cannot disagree. Colour and alpha come first.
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

/// Tools that edit a file, or compress it again, keep its attributes.
void check_pixels_are_intact(const Rendering& rendering, const ImageHeader& header) {
    const std::optional<std::uint64_t> stored = load_pixel_hash(header);
    if (stored && *stored != hash_exr_channels(channels_of(rendering), rendering.film.window())) {
        throw Error(
            "its pixels are not those that were rendered: it is damaged, edited, or compressed with loss");
    }
    const auto has_count = [](const FilmPixel& pixel) {
        return pixel.count >= 0 && pixel.count <= max_samples && pixel.count == std::floor(pixel.count);
    };
    if (!std::ranges::all_of(rendering.film.pixels(), has_count)) {
        throw Error("the channel samples.count holds values that are no counts");
    }
}

Rendering read_film(ExrInput& input) {
    Rendering rendering = load_metadata(input.header());
    rendering.film = Film(input.checked_window(), rendering.settings.aovs);
    if (input.find_channel(std::string(noisy_layer) + 'R')) {
        rendering.denoised.resize(rendering.film.pixels().size(), Rgb(0));
    }
    input.read(channels_of(rendering));
    return rendering;
}

/// Tools that pick channels or narrow them keep the attributes, so those alone prove nothing.
bool holds_film(const ExrInput& input) {
    const std::optional<std::size_t> moment = input.find_channel("m2.R");
    return has_metadata(input.header()) && moment &&
           input.header().channels[*moment].type == SampleType::float32;
}

/// The colour of an image that holds no film, and its alpha if it has one.
Rendering read_means(ExrInput& input) {
    const ImageRegion& whole = input.header().display_window;
    Rendering image{.film = Film(input.checked_window()),
                    .settings = {.size = {whole.width, whole.height},
                                 .transparent = input.find_channel("A").has_value()}};
    std::ranges::fill(image.film.pixels(), FilmPixel{.mean = {0, 0, 0, 1}});
    std::vector<ExrChannel<float>> channels = channels_of(image);
    channels.resize(image.settings.transparent ? 4 : 3);
    input.read(channels);
    return image;
}

/// Calls `read` on the open file, and puts the file's name before its errors.
template <class Read>
auto read_exr(const std::filesystem::path& path, const Read& read) {
    try {
        ExrInput input(path);
        return read(input);
    } catch (const Error& error) {
        throw Error(path.string() + ": " + error.what());
    }
}

}  // namespace

void write_exr(const Rendering& rendering, const std::filesystem::path& path) {
    const PixelWindow& window = rendering.film.window();
    const V2i& size = rendering.settings.size;
    if (window.x0 < 0 || window.y0 < 0 || window.x1 > size.x || window.y1 > size.y ||
        rendering.film.aovs() != rendering.settings.aovs) {
        throw Error(path.string() +
                    ": cannot write: the film does not fit the size and layers of the settings");
    }
    ImageHeader header;
    // Noise hardly packs, so higher levels only cost time. A checkpoint is soon replaced, so it packs least.
    header.attributes["compression"] = rendering.unfinished_at ? "rle" : "zip:1";
    store_metadata(rendering, header);
    store_pixel_hash(hash_exr_channels(channels_of(rendering), window), header);
    write_exr_channels(channels_of(rendering), window, std::move(header), path);
}

AnyImage read_any_exr(const std::filesystem::path& path) {
    return read_exr(path, [](ExrInput& input) {
        return holds_film(input) ? AnyImage{read_film(input), ImageKind::rendering}
                                 : AnyImage{read_means(input), ImageKind::linear};
    });
}

}  // namespace raykiln::io

namespace raykiln {

Rendering read_rendering(const std::filesystem::path& path) {
    return io::read_exr(path, [](io::ExrInput& input) {
        Rendering rendering = io::read_film(input);
        io::check_pixels_are_intact(rendering, input.header());
        return rendering;
    });
}

RenderHeader read_render_header(const std::filesystem::path& path) {
    return io::read_exr(path, [](io::ExrInput& input) {
        return RenderHeader{io::load_metadata(input.header()), input.checked_window()};
    });
}

bool is_unfinished_render(const std::filesystem::path& path) {
    try {
        return io::is_unfinished(io::ExrInput(path).header());
    } catch (const Error&) {
        return false;
    }
}

}  // namespace raykiln
