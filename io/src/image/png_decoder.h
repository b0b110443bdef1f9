#pragma once

// PNG goes to libpng directly: under OpenImageIO, libpng prints its errors on standard error.

#include <OpenImageIO/filesystem.h>

#include "raykiln/scene/texture.h"

namespace raykiln::io {

[[nodiscard]] bool is_png(OIIO::Filesystem::IOProxy& file);

/// From the file's current position. Throws `Error` with the bare cause.
[[nodiscard]] Image decode_png(OIIO::Filesystem::IOProxy& file);

}  // namespace raykiln::io
