#pragma once

// Moves the channels of an EXR file to and from arrays, a band of rows at a time.

#include <OpenImageIO/imageio.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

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

/// Files store it, so its value can never change. docs/exr.md defines it.
[[nodiscard]] std::uint64_t hash_exr_channels(std::vector<ExrChannel<const float>> channels,
                                              const PixelWindow& window);

/// Replaces `path` with a file of 32-bit floats that has the attributes and the display window of `spec`.
void write_exr_channels(const std::vector<ExrChannel<const float>>& channels, const PixelWindow& window,
                        OIIO::ImageSpec spec, const std::filesystem::path& path);

/// An open file. All its errors are without the file's name.
class ExrInput {
public:
    explicit ExrInput(const std::filesystem::path& path);

    [[nodiscard]] const OIIO::ImageSpec& spec() const { return input_->spec(); }

    /// The data window. Throws `Error` past the limits, or if the file does not reach its end, so that a
    /// header alone cannot claim gigabytes.
    [[nodiscard]] PixelWindow checked_window();

    /// Fills arrays that are as large as the window.
    void read(const std::vector<ExrChannel<float>>& channels);

private:
    [[nodiscard]] PixelWindow window() const;
    [[nodiscard]] int band_height() const;
    void read_band(const PixelWindow& rows, int channels, std::vector<float>& values);

    std::unique_ptr<OIIO::ImageInput> input_;
};

}  // namespace raykiln::io
