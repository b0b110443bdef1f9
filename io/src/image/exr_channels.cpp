#include "image/exr_channels.h"

#include <OpenEXR/openexr.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "hash.h"
#include "image/codec.h"
#include "raykiln/scene/diagnostics.h"

namespace raykiln::io {
namespace {

/// Rows that pass between a file and memory at once: several of OpenEXR's blocks, for its threads.
constexpr int exr_band_height = 64;

/// Calls `step(rows, the number of their first pixel)` from the top down.
template <class Step>
void for_each_band(const PixelWindow& window, int height, const Step& step) {
    std::size_t first_pixel = 0;
    for (PixelWindow rows = window; rows.y0 < window.y1; rows.y0 = rows.y1) {
        rows.y1 = rows.y0 + std::min(height, window.y1 - rows.y0);
        step(rows, first_pixel);
        first_pixel += rows.area();
    }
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

[[noreturn]] void fail_as_damaged(const OIIO::ImageInput& input) {
    throw Error("damaged or truncated: " + codec_failure(input.geterror()));
}

/// The reader under OpenImageIO fills as much memory as an attribute claims, up to 2 GB, before it finds the
/// file too short. OpenEXR's newer one holds each size against the file's.
void check_exr_header(const std::filesystem::path& path) {
    exr_context_initializer_t options{};
    options.size = sizeof options;
    options.flags = EXR_CONTEXT_FLAG_STRICT_HEADER;
    options.error_handler_fn = [](exr_const_context_t, exr_result_t, const char*) {};  // Instead of printing.
    exr_context_t file = nullptr;
    const exr_result_t result = exr_start_read(&file, path.c_str(), &options);
    exr_finish(&file);
    if (result != EXR_ERR_SUCCESS) {
        throw Error(
            fmt::format("damaged or truncated in its header: {}", exr_get_default_error_message(result)));
    }
}

}  // namespace

std::uint64_t hash_exr_channels(std::vector<ExrChannel<const float>> channels, const PixelWindow& window) {
    std::ranges::sort(channels, {}, &ExrChannel<const float>::name);
    std::uint64_t hash = 0;
    std::vector<float> row;
    for_each_band(window, 1, [&](const PixelWindow& rows, std::size_t first_pixel) {
        interleave(channels, first_pixel, rows.area(), row);
        hash = hash_values(std::span(row), hash);
    });
    return hash;
}

void write_exr_channels(const std::vector<ExrChannel<const float>>& channels, const PixelWindow& window,
                        OIIO::ImageSpec spec, const std::filesystem::path& path) {
    spec.x = window.x0;
    spec.y = window.y0;
    spec.width = window.width();
    spec.height = window.height();
    spec.set_format(OIIO::TypeFloat);
    spec.nchannels = static_cast<int>(channels.size());
    spec.channelnames.resize(channels.size());
    std::ranges::transform(channels, spec.channelnames.begin(), &ExrChannel<const float>::name);
    const auto write = [&](OIIO::ImageOutput& output) {
        bool is_written = true;
        std::vector<float> band;
        for_each_band(window, exr_band_height, [&](const PixelWindow& rows, std::size_t first_pixel) {
            interleave(channels, first_pixel, rows.area(), band);
            is_written =
                is_written && output.write_scanlines(rows.y0, rows.y1, 0, OIIO::TypeFloat, band.data());
        });
        return is_written;
    };
    encode_image("openexr", spec, write, path);
}

ExrInput::ExrInput(const std::filesystem::path& path) : input_(OIIO::ImageInput::create("openexr")) {
    if (std::error_code absent;
        std::filesystem::exists(path, absent) && !std::filesystem::is_regular_file(path)) {
        throw Error("cannot read: it is not a regular file");
    }
    if (!std::ifstream(path)) {
        throw Error("cannot read: " + std::generic_category().message(errno));
    }
    if (!input_ || !input_->valid_file(path.string())) {
        throw Error("not an OpenEXR file");
    }
    check_exr_header(path);
    if (OIIO::ImageSpec opened; !input_->open(path.string(), opened)) {
        fail_as_damaged(*input_);
    }
    if (spec().deep) {
        throw Error("a deep image, which must be flattened first");
    }
}

PixelWindow ExrInput::checked_window() {
    const OIIO::ImageSpec& image = spec();
    check_image_size(image);
    const bool is_inside = image.full_x == 0 && image.full_y == 0 && image.x >= 0 && image.y >= 0 &&
                           image.width > 0 && image.height > 0 &&
                           image.width <= std::int64_t{image.full_width} - image.x &&
                           image.height <= std::int64_t{image.full_height} - image.y;
    if (!is_inside) {
        throw Error("the data window is not inside the image");
    }
    PixelWindow last_rows = window();
    last_rows.y0 += (image.height - 1) / band_height() * band_height();
    if (image.tile_width > 0) {
        last_rows.x0 += (image.width - 1) / image.tile_width * image.tile_width;
    }
    std::vector<float> unused;
    read_band(last_rows, 1, unused);
    return window();
}

void ExrInput::read(const std::vector<ExrChannel<float>>& channels) {
    std::vector<std::size_t> places;
    for (const ExrChannel<float>& channel : channels) {
        const int place = spec().channelindex(channel.name);
        if (place < 0) {
            throw Error(fmt::format("the channel {} is missing", channel.name));
        }
        places.push_back(static_cast<std::size_t>(place));
    }
    const std::size_t band_channels = std::ranges::max(places) + 1;
    std::vector<float> band;
    for_each_band(window(), band_height(), [&](const PixelWindow& rows, std::size_t first_pixel) {
        read_band(rows, static_cast<int>(band_channels), band);
        for (std::size_t i = 0; i < rows.area(); ++i) {
            for (std::size_t c = 0; c < channels.size(); ++c) {
                channels[c].first[(first_pixel + i) * channels[c].stride] =
                    band[i * band_channels + places[c]];
            }
        }
    });
}

PixelWindow ExrInput::window() const {
    return {spec().x, spec().y, spec().x + spec().width, spec().y + spec().height};
}

int ExrInput::band_height() const { return spec().tile_height > 0 ? spec().tile_height : exr_band_height; }

void ExrInput::read_band(const PixelWindow& rows, int channels, std::vector<float>& values) {
    values.resize(rows.area() * static_cast<std::size_t>(channels));
    // OpenImageIO crashes when it is asked for the scanlines of a tiled file.
    const bool is_read =
        spec().tile_height > 0
            ? input_->read_tiles(0, 0, rows.x0, rows.x1, rows.y0, rows.y1, 0, 1, 0, channels, OIIO::TypeFloat,
                                 values.data())
            : input_->read_scanlines(0, 0, rows.y0, rows.y1, 0, 0, channels, OIIO::TypeFloat, values.data());
    if (!is_read) {
        fail_as_damaged(*input_);
    }
}

}  // namespace raykiln::io
