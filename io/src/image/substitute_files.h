#pragma once

// The formats whose files are rewritten to get past the faults of their decoders.

#include <string_view>

#include "image/file_header.h"

namespace raykiln::io {

/// These throw `Error` with the bare cause.
[[nodiscard]] FileHeader dds_header(std::string_view file);
[[nodiscard]] FileHeader psd_header(std::string_view file);

}  // namespace raykiln::io
