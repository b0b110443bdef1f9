#pragma once

#include <assimp/scene.h>

#include <string_view>

#include "formats/assimp/imported.h"
#include "source.h"

namespace raykiln::io::assimp {

/// What Assimp has made of `source`, whose extension is `format`. Throws `Error`.
[[nodiscard]] Imported extract(const aiScene& scene, const Source& source, std::string_view format);

/// The part of `extract` that fills in `materials`, `maps` and `images`, and adds to `named_files`.
void extract_materials(const aiScene& scene, Imported& imported);

[[nodiscard]] inline M44d matrix_of(const aiMatrix4x4& m) {
    return {m.a1, m.b1, m.c1, 0, m.a2, m.b2, m.c2, 0, m.a3, m.b3, m.c3, 0, m.a4, m.b4, m.c4, 1};
}

}  // namespace raykiln::io::assimp
