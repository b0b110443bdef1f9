#include "image/exr.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "image/exr_channels.h"
#include "image/exr_metadata.h"
#include "image/render_image.h"
#include "raykiln/io/internal/checkpoint.h"

namespace raykiln::io {
namespace {

/// The prefix of the film's mean in a file whose R, G and B, and perhaps A, are denoised.
constexpr std::string_view noisy_layer = "noisy.";

constexpr const char* sample_target_channel = "samples.target";

/// An image with a background is opaque, so the film's alpha has another name there.
const char* alpha_channel_of(const RenderSettings& settings) {
    return settings.background ? "coverage.X" : "A";
}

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
    const std::string alpha = alpha_channel_of(rendering.settings);
    if (shows_denoised_alpha(rendering)) {
        channels.push_back({alpha, rendering.denoised_alpha.data(), 1});
    }
    add(rendering.denoised.empty() ? "" : noisy_layer, "RGB", pixel.mean.data(), pixel_floats);
    channels.push_back({std::string(shows_denoised_alpha(rendering) ? noisy_layer : "") + alpha,
                        &pixel.mean[3], pixel_floats});
    add("m2.", "RGB", pixel.m2.data(), pixel_floats);
    channels.push_back({"samples.count", &pixel.count, pixel_floats});
    if (!rendering.film.sample_targets().empty()) {
        channels.push_back({sample_target_channel, rendering.film.sample_targets().data(), 1});
    }
    for (const AovLayout& layout : aov_layouts) {
        if (rendering.film.aovs().has(layout.aov)) {
            add(std::string(layout.name) + '.', layout.channels, rendering.film.layer(layout.aov).data(),
                layout.channels.size());
        }
    }
    return channels;
}

/// The shard's tiles inside the window, row by row.
std::vector<PixelWindow> tiles_of(const Shard& shard, const PixelWindow& window) {
    constexpr int side = Shard::tile_side;
    std::vector<PixelWindow> tiles;
    for (int y = window.y0 - window.y0 % side; y < window.y1; y += side) {
        int x = window.x0 - window.x0 % side;
        while (x < window.x1 && !shard.has(x, y)) {
            x += side;
        }
        for (; x < window.x1; x += side * static_cast<int>(shard.count)) {
            tiles.push_back({std::max(x, window.x0), std::max(y, window.y0), std::min(x + side, window.x1),
                             std::min(y + side, window.y1)});
        }
    }
    return tiles;
}

/// Tools that edit a file, or compress it again, keep its attributes.
void check_pixels_are_intact(const Rendering& rendering, std::span<const PixelWindow> parts,
                             std::optional<std::uint64_t> stored_hash) {
    if (stored_hash &&
        *stored_hash != hash_exr_channels(channels_of(rendering), rendering.film.window(), parts)) {
        throw Error(
            "its pixels are not those that were rendered: it is damaged, edited, or compressed with loss");
    }
    const auto is_count = [](float value) {
        return value >= 0 && value <= max_samples && value == std::floor(value);
    };
    const std::span<const FilmPixel> pixels = rendering.film.pixels();
    const std::span<const float> targets = rendering.film.sample_targets();
    for (const PixelWindow& part : parts) {
        for (int y = part.y0; y < part.y1; ++y) {
            const auto first = static_cast<std::size_t>(&rendering.film.at(part.x0, y) - pixels.data());
            if (!std::ranges::all_of(pixels.subspan(first, part.width()), is_count, &FilmPixel::count)) {
                throw Error("the channel samples.count holds values that are no counts");
            }
            if (!targets.empty() && !std::ranges::all_of(targets.subspan(first, part.width()), is_count)) {
                throw Error("the channel samples.target holds values that are no counts");
            }
        }
    }
}

Rendering read_film(ExrInput& input) {
    Rendering rendering = load_metadata(input.header());
    rendering.film = Film(input.checked_window(), rendering.settings.aovs);
    if (input.find_channel(std::string(noisy_layer) + 'R')) {
        rendering.denoised.resize(rendering.film.pixels().size(), Rgb(0));
    }
    if (input.find_channel(std::string(noisy_layer) + alpha_channel_of(rendering.settings))) {
        rendering.denoised_alpha.resize(rendering.denoised.size());
    }
    if (input.find_channel(sample_target_channel)) {
        rendering.film.add_sample_targets();
    }
    input.read(channels_of(rendering));
    return rendering;
}

Rendering read_intact_film(ExrInput& input) {
    Rendering rendering = read_film(input);
    check_pixels_are_intact(rendering, {&rendering.film.window(), 1},
                            load_pixel_hash(Hashed::all_pixels, input.header()));
    return rendering;
}

/// A tiled file lets a merge pass over the tiles of other shards, but each tile costs time and bytes, which
/// does not pay for a few shards. A checkpoint is never merged.
bool is_stored_in_tiles(const Rendering& rendering) {
    constexpr std::uint32_t most_shards_in_scanlines = 4;
    return rendering.shard.count > most_shards_in_scanlines && !rendering.unfinished_at &&
           rendering.denoised.empty();
}

void copy_tiles(const Film& from, std::span<const PixelWindow> tiles, Film& to) {
    for (const PixelWindow& tile : tiles) {
        for (int y = tile.y0; y < tile.y1; ++y) {
            for (int x = tile.x0; x < tile.x1; ++x) {
                to.copy_pixel(from, x, y);
            }
        }
    }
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
    store_pixel_hash(Hashed::all_pixels, hash_exr_channels(channels_of(rendering), window, {&window, 1}),
                     header);
    if (is_stored_in_tiles(rendering)) {
        header.tile_size = V2i(Shard::tile_side);
        // Starting zlib for each tile would take longer than using it.
        header.attributes["compression"] = "rle";
        store_pixel_hash(Hashed::pixels_of_shard,
                         hash_exr_channels(channels_of(rendering), window, tiles_of(rendering.shard, window)),
                         header);
    }
    std::vector<ExrChannel<const float>> channels = channels_of(rendering);
    if (static constexpr float opaque = 1; rendering.settings.background) {
        channels.insert(channels.begin() + 3, {"A", &opaque, 0});
    }
    write_exr_channels(channels, window, std::move(header), path);
}

void read_shard(const std::filesystem::path& path, const RenderHeader& expected, Rendering& whole) {
    read_exr(path, [&](ExrInput& input) {
        const Rendering part = load_metadata(input.header());
        if (input.checked_window() != whole.film.window() ||
            part.settings.aovs != expected.rendering.settings.aovs ||
            part.shard != expected.rendering.shard ||
            part.render_seconds != expected.rendering.render_seconds) {
            throw Error("changed while the shards were being merged");
        }
        const std::vector<PixelWindow> tiles = tiles_of(part.shard, whole.film.window());
        const std::optional<std::uint64_t> hash = load_pixel_hash(Hashed::pixels_of_shard, input.header());
        const bool has_targets = input.find_channel(sample_target_channel).has_value();
        if (has_targets) {
            whole.film.add_sample_targets();
        }
        const bool has_same_channels =
            part.settings.aovs == whole.film.aovs() && has_targets != whole.film.sample_targets().empty();
        if (hash && has_same_channels && input.header().tile_size == V2i(Shard::tile_side)) {
            input.read(channels_of(whole), tiles);
            check_pixels_are_intact(whole, tiles, hash);
        } else {
            copy_tiles(read_intact_film(input).film, tiles, whole.film);
        }
    });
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
    return io::read_exr(path, io::read_intact_film);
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
