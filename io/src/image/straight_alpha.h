#pragma once

#include "image/codecs.h"
#include "image/file_header.h"
#include "raykiln/scene/texture.h"

namespace raykiln::io {

/// Gives a freshly decoded image the colours that it would have without its alpha, as `Image` promises.
void make_alpha_straight(Image& image, const FileHeader& file, const ImageHeader& decoded);

}  // namespace raykiln::io
