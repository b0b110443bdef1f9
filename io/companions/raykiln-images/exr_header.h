#pragma once

#include "image/codecs.h"

namespace raykiln::io {

/// The reader under OpenImageIO fills as much memory as an attribute claims, up to 2 GB, before it finds the
/// file too short. OpenEXR's newer one holds each size against the file's, so it goes first. Throws `Error`.
void check_exr_header(const EncodedImage& encoded);

}  // namespace raykiln::io
