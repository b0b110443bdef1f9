#pragma once

#include "image/codecs.h"

namespace raykiln::io {

/// Through libwebp, because OpenImageIO 2 multiplies a WebP's colours by alpha in 8 bits, whatever it is
/// told. The image is one tile of bytes.
[[nodiscard]] std::unique_ptr<ImageReader> open_webp(std::string_view file);

}  // namespace raykiln::io
