#pragma once

#include <OpenImageIO/imageio.h>

#include <filesystem>
#include <functional>

namespace raykiln::io {

/// Replaces `path` with an image in OpenImageIO's format of that name. `pixels` are laid out as `spec` says.
void encode_image(const char* format, const OIIO::ImageSpec& spec, const void* pixels,
                  const std::filesystem::path& path);

/// The same for pixels that `write` hands to the open encoder. It returns false if the encoder did.
void encode_image(const char* format, const OIIO::ImageSpec& spec,
                  const std::function<bool(OIIO::ImageOutput&)>& write, const std::filesystem::path& path);

}  // namespace raykiln::io
