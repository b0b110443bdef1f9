#pragma once

#include <filesystem>
#include <string_view>

#include "assimp/imported.h"

namespace raykiln::io::assimp {

/// Runs Assimp on `bytes`, the contents of `path`, as a file with the extension `format`. It may open only
/// regular files, to read them. Call it in a child process: damaged files crash Assimp. Throws `Error`.
[[nodiscard]] Imported import_file(std::string_view bytes, const std::filesystem::path& path,
                                   std::string_view format);

}  // namespace raykiln::io::assimp
