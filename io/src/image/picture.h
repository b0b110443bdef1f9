#pragma once

// Films as 8-bit sRGB pictures.

#include <filesystem>

#include "raykiln/io/image_file.h"

namespace raykiln::io {

/// A transparent rendering gets straight alpha.
void write_png(const Rendering& rendering, const std::filesystem::path& path, float exposure_stops);

/// A transparent rendering is shown over black.
void write_jpeg(const Rendering& rendering, const std::filesystem::path& path, float exposure_stops);

}  // namespace raykiln::io
