#pragma once

#include <cstdint>
#include <string_view>

#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::stl {

/// Whether a file that starts like this has just the size that its header counts. The binary form has no
/// other signature.
[[nodiscard]] bool has_binary_size(std::string_view start, std::uint64_t file_size);

[[nodiscard]] bool recognises(std::string_view bytes);

/// One mesh, with its facets in the order of the file. Throws `FormatError` or `Error`.
[[nodiscard]] Scene read(std::string_view bytes, Report& report);

}  // namespace raykiln::io::stl
