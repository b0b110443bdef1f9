#pragma once

#include <filesystem>

#include "raykiln/io/image_file.h"

namespace raykiln::io {

void write_exr(const Rendering& rendering, const std::filesystem::path& path);

/// Throws `Error`, without the file's name.
[[nodiscard]] Rendering read_exr(const std::filesystem::path& path);

}  // namespace raykiln::io
