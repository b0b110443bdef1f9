#pragma once

// The normals at one hit, as unit vectors in world space on the front of the face.

#include "material_table.h"
#include "world.h"

namespace raykiln {

/// Between the vertex normals, or the face's own where the mesh has no usable ones.
[[nodiscard]] V3f smooth_normal(const Piece& piece, const accel::Hit& hit);

/// Takes a record's normals from tangent space to the world. They become zero where there is no such space.
void apply_normal_maps(const Piece& piece, const accel::Hit& hit, const Scene& scene, MaterialRecord& record);

}  // namespace raykiln
