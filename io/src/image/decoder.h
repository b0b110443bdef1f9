#pragma once

// Image files to texels. The format is chosen by content.

#include <cstdint>
#include <string_view>

#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/texture.h"

namespace raykiln::io {

inline constexpr int max_texture_side = 1 << 16;
inline constexpr std::uint64_t max_texture_texels = std::uint64_t{1} << 29;  // 32768 x 16384.
/// In the file. The first four are used.
inline constexpr int max_texture_channels = 256;

/// The image is past a limit, or there is no memory for it.
class ImageTooLarge : public Error {
public:
    using Error::Error;
};

/// How many texels the image has, from its header alone. A file that is too small to hold them is damaged.
/// Both throw `Error` with the bare cause.
[[nodiscard]] std::uint64_t measure_image(std::string_view file);
[[nodiscard]] Image decode_image(std::string_view file);

}  // namespace raykiln::io
