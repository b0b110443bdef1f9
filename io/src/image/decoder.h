#pragma once

// Image files to texels, through OpenImageIO.

#include <cstdint>
#include <filesystem>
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

/// These choose the format by content, and throw `Error` with the bare cause.
[[nodiscard]] Image decode_image_file(const std::filesystem::path& path);
[[nodiscard]] Image decode_image_bytes(std::string_view bytes);

}  // namespace raykiln::io
