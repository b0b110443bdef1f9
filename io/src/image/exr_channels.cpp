#include "image/exr_channels.h"

#include <fmt/format.h>

#include <algorithm>

#include "checkpoint/hash.h"
#include "image/file_header.h"
#include "image/render_image.h"
#include "raykiln/scene/diagnostics.h"

namespace raykiln::io {
namespace {

/// Rows that pass between a file and memory at once: several of OpenEXR's blocks, for its threads.
constexpr int exr_band_height = 64;

/// From the top down.
std::vector<PixelWindow> bands_of(const PixelWindow& window, int height) {
    std::vector<PixelWindow> bands;
    for (PixelWindow rows = window; rows.y0 < window.y1; rows.y0 = rows.y1) {
        rows.y1 = rows.y0 + std::min(height, window.y1 - rows.y0);
        bands.push_back(rows);
    }
    return bands;
}

std::size_t pixel_number(const PixelWindow& window, int x, int y) {
    return static_cast<std::size_t>(y - window.y0) * static_cast<std::size_t>(window.width()) +
           static_cast<std::size_t>(x - window.x0);
}

void interleave(const std::vector<ExrChannel<const float>>& channels, std::size_t first_pixel,
                std::size_t pixels, std::vector<float>& values) {
    values.resize(pixels * channels.size());
    for (std::size_t i = 0; i < pixels; ++i) {
        for (std::size_t c = 0; c < channels.size(); ++c) {
            values[i * channels.size() + c] = channels[c].first[(first_pixel + i) * channels[c].stride];
        }
    }
}

ImageRegion region_of(const PixelWindow& window) {
    return {window.x0, window.y0, window.width(), window.height()};
}

}  // namespace

std::uint64_t hash_exr_channels(std::vector<ExrChannel<const float>> channels, const PixelWindow& window,
                                std::span<const PixelWindow> parts) {
    std::ranges::sort(channels, {}, &ExrChannel<const float>::name);
    std::uint64_t hash = 0;
    std::vector<float> row;
    for (const PixelWindow& part : parts) {
        for (int y = part.y0; y < part.y1; ++y) {
            interleave(channels, pixel_number(window, part.x0, y), static_cast<std::size_t>(part.width()),
                       row);
            hash = hash_values(std::span(row), hash);
        }
    }
    return hash;
}

void write_exr_channels(const std::vector<ExrChannel<const float>>& channels, const PixelWindow& window,
                        ImageHeader header, const std::filesystem::path& path) {
    header.data_window = region_of(window);
    for (const ExrChannel<const float>& channel : channels) {
        header.channels.push_back({channel.name, SampleType::float32});
    }
    const auto write = [&](ImageWriter& writer) {
        std::vector<float> band;
        for (const PixelWindow& rows : bands_of(window, exr_band_height)) {
            interleave(channels, pixel_number(window, rows.x0, rows.y0), rows.area(), band);
            writer.write(rows.height(), band.data());
        }
    };
    write_image_file("openexr", header, write, path);
}

ExrInput::ExrInput(const std::filesystem::path& path) {
    if (!file_starts_with(path, exr_signature)) {
        throw Error("not an OpenEXR file");
    }
    reader_ = image_codecs().open("openexr", path);
    if (!header().is_flat) {
        throw Error("a deep image, which must be flattened first");
    }
}

std::optional<std::size_t> ExrInput::find_channel(std::string_view name) const {
    const std::vector<ImageChannel>& channels = header().channels;
    const auto found = std::ranges::find(channels, name, &ImageChannel::name);
    return found != channels.end() ? std::optional<std::size_t>(found - channels.begin()) : std::nullopt;
}

PixelWindow ExrInput::checked_window() {
    check_image_size(header());
    const ImageRegion& data = header().data_window;
    const ImageRegion& image = header().display_window;
    const bool is_inside = image.x == 0 && image.y == 0 && data.x >= 0 && data.y >= 0 && data.width > 0 &&
                           data.height > 0 && data.width <= std::int64_t{image.width} - data.x &&
                           data.height <= std::int64_t{image.height} - data.y;
    if (!is_inside) {
        throw Error("the data window is not inside the image");
    }
    PixelWindow last_rows = window();
    last_rows.y0 += (data.height - 1) / band_height() * band_height();
    if (const int tile_width = header().tile_size.x; tile_width > 0) {
        last_rows.x0 += (data.width - 1) / tile_width * tile_width;
    }
    std::vector<float> unused;
    read_band(last_rows, 1, unused);
    return window();
}

void ExrInput::read(const std::vector<ExrChannel<float>>& channels) {
    read(channels, bands_of(window(), band_height()));
}

void ExrInput::read(const std::vector<ExrChannel<float>>& channels, std::span<const PixelWindow> parts) {
    std::vector<std::size_t> places;
    for (const ExrChannel<float>& channel : channels) {
        const std::optional<std::size_t> place = find_channel(channel.name);
        if (!place) {
            throw Error(fmt::format("the channel {} is missing", channel.name));
        }
        places.push_back(*place);
    }
    const std::size_t band_channels = std::ranges::max(places) + 1;
    std::vector<float> band;
    const PixelWindow whole = window();
    for (const PixelWindow& part : parts) {
        const PixelWindow around = readable_around(part);
        read_band(around, static_cast<int>(band_channels), band);
        for (int y = part.y0; y < part.y1; ++y) {
            const std::size_t from = pixel_number(around, part.x0, y);
            const std::size_t to = pixel_number(whole, part.x0, y);
            for (std::size_t i = 0; i < static_cast<std::size_t>(part.width()); ++i) {
                for (std::size_t c = 0; c < channels.size(); ++c) {
                    channels[c].first[(to + i) * channels[c].stride] =
                        band[(from + i) * band_channels + places[c]];
                }
            }
        }
    }
}

/// Whole scanlines, or whole tiles. Those begin at the corner of the data window.
PixelWindow ExrInput::readable_around(const PixelWindow& part) const {
    const PixelWindow whole = window();
    const V2i step = header().tile_size.y > 0 ? header().tile_size : V2i(whole.width(), 1);
    const auto start = [](int pixel, int first, int side) { return pixel - (pixel - first) % side; };
    return {start(part.x0, whole.x0, step.x), start(part.y0, whole.y0, step.y),
            std::min(start(part.x1 - 1, whole.x0, step.x) + step.x, whole.x1),
            std::min(start(part.y1 - 1, whole.y0, step.y) + step.y, whole.y1)};
}

PixelWindow ExrInput::window() const {
    const ImageRegion& data = header().data_window;
    return {data.x, data.y, data.x + data.width, data.y + data.height};
}

int ExrInput::band_height() const {
    return header().tile_size.y > 0 ? header().tile_size.y : exr_band_height;
}

void ExrInput::read_band(const PixelWindow& rows, int channels, std::vector<float>& values) {
    values.resize(rows.area() * static_cast<std::size_t>(channels));
    reader_->read(region_of(rows), channels, SampleType::float32, values.data());
}

}  // namespace raykiln::io
