#pragma once

// Moves the channels of an EXR file to and from arrays, a band of rows at a time.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "image/codecs.h"
#include "raykiln/scene/film.h"

namespace raykiln::io {

/// A channel of the file, and where its values are in memory.
template <class MaybeConstFloat>
struct ExrChannel {
    std::string name;
    MaybeConstFloat* first;
    /// Floats from one pixel to the next.
    std::size_t stride;
};

/// Of the rows of some parts of the window. Files store it, so its value can never change. docs/exr.md
/// defines it.
[[nodiscard]] std::uint64_t hash_exr_channels(std::vector<ExrChannel<const float>> channels,
                                              const PixelWindow& window, std::span<const PixelWindow> parts);

/// Replaces `path` with a file of 32-bit floats that has the attributes and the display window of `header`.
void write_exr_channels(const std::vector<ExrChannel<const float>>& channels, const PixelWindow& window,
                        ImageHeader header, const std::filesystem::path& path);

/// An open file. All its errors are without the file's name.
class ExrInput {
public:
    explicit ExrInput(const std::filesystem::path& path);

    [[nodiscard]] const ImageHeader& header() const { return reader_->header(); }

    /// An index into the header's channels.
    [[nodiscard]] std::optional<std::size_t> find_channel(std::string_view name) const;

    /// The data window. Throws `Error` past the limits, or if the file does not reach its end, so that a
    /// header alone cannot claim gigabytes.
    [[nodiscard]] PixelWindow checked_window();

    /// Fills arrays that are as large as the window.
    void read(const std::vector<ExrChannel<float>>& channels);

    /// The same for some parts of the window alone. Of a tiled file, it reads only the tiles that they touch.
    void read(const std::vector<ExrChannel<float>>& channels, std::span<const PixelWindow> parts);

private:
    [[nodiscard]] PixelWindow window() const;
    [[nodiscard]] int band_height() const;
    [[nodiscard]] PixelWindow readable_around(const PixelWindow& part) const;
    void read_band(const PixelWindow& rows, int channels, std::vector<float>& values);

    std::unique_ptr<ImageReader> reader_;
};

}  // namespace raykiln::io
