#pragma once

// What the formats of renders share in their use of OpenImageIO.

#include <OpenImageIO/imageio.h>

#include <filesystem>
#include <functional>
#include <string>

namespace raykiln::io {

/// Replaces `path` with an image in OpenImageIO's format of that name. `pixels` are laid out as `spec` says.
void encode_image(const char* format, const OIIO::ImageSpec& spec, const void* pixels,
                  const std::filesystem::path& path);

/// The same for pixels that `write` hands to the open encoder. It returns false if the encoder did.
void encode_image(const char* format, const OIIO::ImageSpec& spec,
                  const std::function<bool(OIIO::ImageOutput&)>& write, const std::filesystem::path& path);

/// Throws `Error`, without the file's name, for an image past the limits of a render.
void check_image_size(const OIIO::ImageSpec& spec);

/// OpenImageIO turns exceptions into messages. This passes one on, or throws `std::bad_alloc` again.
[[nodiscard]] std::string codec_failure(std::string message);

}  // namespace raykiln::io
