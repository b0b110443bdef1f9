#pragma once

// The attributes of a rendering's EXR file. docs/exr.md lists them; they are a promise.

#include <OpenImageIO/imageio.h>

#include <cstdint>
#include <optional>

#include "raykiln/io/image_file.h"

namespace raykiln::io {

void store_metadata(const Rendering& rendering, OIIO::ImageSpec& spec);

/// Everything but the pixels: the film is empty. Throws `Error`, without the file's name.
[[nodiscard]] Rendering load_metadata(const OIIO::ImageSpec& spec);

void store_pixel_hash(std::uint64_t hash, OIIO::ImageSpec& spec);
[[nodiscard]] std::optional<std::uint64_t> load_pixel_hash(const OIIO::ImageSpec& spec);

// These two hold for any version of the format.
[[nodiscard]] bool has_metadata(const OIIO::ImageSpec& spec);
[[nodiscard]] bool is_unfinished(const OIIO::ImageSpec& spec);

}  // namespace raykiln::io
