#pragma once

// Image files to texels. The format is chosen by content.

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <variant>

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

/// A regular file, or the contents of one.
using EncodedImage = std::variant<std::filesystem::path, std::string_view>;

struct ImageExtent {
    std::uint64_t texels = 0;
    std::uint64_t file_bytes = 0;
};

/// Reads only the header. Both throw `Error` with the bare cause.
[[nodiscard]] ImageExtent measure_image(const EncodedImage& encoded);
[[nodiscard]] Image decode_image(const EncodedImage& encoded);

}  // namespace raykiln::io
