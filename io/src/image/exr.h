#pragma once

#include <filesystem>

#include "raykiln/io/internal/any_image.h"

namespace raykiln::io {

void write_exr(const Rendering& rendering, const std::filesystem::path& path);

/// Throws `Error`, without the file's name.
[[nodiscard]] Rendering read_exr(const std::filesystem::path& path);

/// The same for a file of any program.
[[nodiscard]] AnyImage read_any_exr(const std::filesystem::path& path);

/// All of a rendering's file but its pixels.
struct ExrHeader {
    /// With an empty film.
    Rendering rendering;
    PixelWindow window{};
    std::string software{};
};

/// Throws `Error`, with the file's name.
[[nodiscard]] ExrHeader read_exr_header(const std::filesystem::path& path);

/// False also for what is no EXR file.
[[nodiscard]] bool is_unfinished_exr(const std::filesystem::path& path);

}  // namespace raykiln::io
