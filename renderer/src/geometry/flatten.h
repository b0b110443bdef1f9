#pragma once

#include <span>

#include "raykiln/scene/placement.h"

namespace raykiln {

/// One mesh of copies of the placed meshes, in their order. A zero normal or tangent in it stands for none.
/// Throws `Error` for too many triangles.
[[nodiscard]] Mesh flatten(const Scene& scene, std::span<const MeshInstance> placements);

}  // namespace raykiln
