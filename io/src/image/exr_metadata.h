#pragma once

// The attributes of a rendering's EXR file. docs/exr.md lists them; they are a promise.

#include <OpenImageIO/imageio.h>

#include "raykiln/io/image_file.h"

namespace raykiln::io {

void store_metadata(const Rendering& rendering, OIIO::ImageSpec& spec);

/// Everything but the pixels: the film is empty. Throws `Error`, without the file's name.
[[nodiscard]] Rendering load_metadata(const OIIO::ImageSpec& spec);

}  // namespace raykiln::io
