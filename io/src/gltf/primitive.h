#pragma once

#include <string>
#include <vector>

#include "gltf/document.h"
#include "gltf/materials.h"
#include "gltf/skin.h"
#include "raykiln/scene/mesh.h"

namespace raykiln::io::gltf {

/// One primitive of a mesh, in one pose. It has positions, and is made of triangles.
struct PrimitiveJob {
    int mesh = 0;
    int primitive = 0;
    const MaterialUse* material = nullptr;
    /// Of the morph targets.
    const std::vector<double>* weights = nullptr;
    /// With a skin, the mesh comes out in world space.
    const Skin* skin = nullptr;
};

/// About how many bytes `read_primitive` makes or works through. It reads only counts.
[[nodiscard]] double unpacked_size(const Document& document, const PrimitiveJob& job);

/// Jobs may run in parallel, so each has `warnings` of its own.
[[nodiscard]] Mesh read_primitive(const Document& document, const PrimitiveJob& job,
                                  std::vector<std::string>& warnings);

}  // namespace raykiln::io::gltf
