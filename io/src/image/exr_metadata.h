#pragma once

// The attributes of a rendering's EXR file. docs/exr.md lists them; they are a promise.

#include <cstdint>
#include <optional>

#include "image/codecs.h"
#include "raykiln/io/image_file.h"

namespace raykiln::io {

void store_metadata(const Rendering& rendering, ImageHeader& header);

/// Everything but the pixels: the film is empty. Throws `Error`, without the file's name.
[[nodiscard]] Rendering load_metadata(const ImageHeader& header);

/// Which pixels a hash covers.
enum class Hashed { all_pixels, pixels_of_shard };

void store_pixel_hash(Hashed pixels, std::uint64_t hash, ImageHeader& header);
[[nodiscard]] std::optional<std::uint64_t> load_pixel_hash(Hashed pixels, const ImageHeader& header);

// These two hold for any version of the format.
[[nodiscard]] bool has_metadata(const ImageHeader& header);
[[nodiscard]] bool is_unfinished(const ImageHeader& header);

}  // namespace raykiln::io
