#pragma once

// Renderings as EXR files. `read_rendering` and `read_render_header` belong here too.

#include <filesystem>

#include "raykiln/io/internal/any_image.h"

namespace raykiln::io {

void write_exr(const Rendering& rendering, const std::filesystem::path& path);

/// A file of any program, whatever has been done to its pixels.
[[nodiscard]] AnyImage read_any_exr(const std::filesystem::path& path);

}  // namespace raykiln::io
