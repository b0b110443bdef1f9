#pragma once

// Renderings as EXR files. `read_rendering` and `read_render_header` belong here too.

#include <filesystem>

#include "raykiln/io/internal/any_image.h"
#include "raykiln/io/internal/checkpoint.h"

namespace raykiln::io {

void write_exr(const Rendering& rendering, const std::filesystem::path& path);

/// Copies a shard's own pixels into the whole, which is not denoised. Throws `Error`, also if the file no
/// longer has the expected header.
void read_shard(const std::filesystem::path& path, const RenderHeader& expected, Rendering& whole);

/// A file of any program, whatever has been done to its pixels.
[[nodiscard]] AnyImage read_any_exr(const std::filesystem::path& path);

}  // namespace raykiln::io
