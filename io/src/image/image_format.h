#pragma once

#include <filesystem>

namespace raykiln::io {

enum class ImageFormat { exr, png, jpeg };

/// The format that an output's extension asks for. Throws `Error`.
ImageFormat image_format_of(const std::filesystem::path& path);

}  // namespace raykiln::io
