#pragma once

#include <assimp/scene.h>

#include <string_view>

#include "assimp/imported.h"

namespace raykiln::io::assimp {

/// `format` is the file's extension. Throws `Error`.
[[nodiscard]] Imported extract(const aiScene& scene, std::string_view format);

/// The part of `extract` that fills in `materials`, `maps` and `images`.
void extract_materials(const aiScene& scene, Imported& imported);

}  // namespace raykiln::io::assimp
