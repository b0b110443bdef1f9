#pragma once

#include <cstdint>
#include <vector>

#include "raykiln/scene/mesh.h"

namespace raykiln::io {

/// Vertices with the same key are one point of one smooth surface.
struct SmoothVertex {
    std::uint64_t key = 0;
    std::uint32_t vertex = 0;
};

/// Gives the listed vertices the mean normal of the triangles around their point, and keeps the other
/// normals. A vertex leaves out those of its key whose triangles turn away from its own by more than
/// `crease_degrees`.
void smooth_normals(Mesh& mesh, std::vector<SmoothVertex> vertices, double crease_degrees = 180);

}  // namespace raykiln::io
