#pragma once

#include <OpenImageIO/imageio.h>

#include <filesystem>

namespace raykiln::io {

/// Replaces `path` with an image in OpenImageIO's format of that name. `pixels` are laid out as `spec` says.
void encode_image(const char* format, const OIIO::ImageSpec& spec, const void* pixels,
                  const std::filesystem::path& path);

}  // namespace raykiln::io
