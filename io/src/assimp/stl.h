#pragma once

#include <string>
#include <string_view>

#include "report.h"

namespace raykiln::io::assimp {

[[nodiscard]] bool is_stl(std::string_view bytes);

/// Checks an STL file, and restates it as binary. Assimp accepts a text file that is cut off, misreads
/// damaged numbers and other letter cases, and takes a damaged binary file for text.
[[nodiscard]] std::string checked_stl(std::string_view bytes, Report& report);

}  // namespace raykiln::io::assimp
