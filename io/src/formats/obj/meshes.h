#pragma once

#include <span>
#include <vector>

#include "formats/obj/document.h"
#include "raykiln/scene/mesh.h"

namespace raykiln::io::obj {

/// For each object in turn, a mesh of its faces that have normals or are smoothed, and one of the others.
/// None is empty. `positions` take the place of the document's.
[[nodiscard]] std::vector<Mesh> build_meshes(const Document& document, std::span<const V3f> positions,
                                             Report& report);

}  // namespace raykiln::io::obj
