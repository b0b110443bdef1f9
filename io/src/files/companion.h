#pragma once

// A companion is a module or a helper program that is built and installed with the io library, and holds a
// dependency that is too costly or too fragile to link. `raykiln_add_companion` in CMake declares one.

#include <filesystem>
#include <string_view>

namespace raykiln::io {

/// The absolute path of the companion with this file name. It is looked for from the program or shared
/// library that this code is linked into: on its run path, beside it, and in the `lib/raykiln` of its prefix.
/// Throws `Error` if it is in none of them.
[[nodiscard]] std::filesystem::path find_companion(std::string_view file_name);

}  // namespace raykiln::io
