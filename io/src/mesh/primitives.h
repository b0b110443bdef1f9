#pragma once

// The solids that some formats describe by a few numbers. Each lies around the origin, with y as its axis,
// and has normals and the texture coordinates that VRML prescribes. None has materials.

#include "raykiln/scene/mesh.h"

namespace raykiln::io {

[[nodiscard]] Mesh make_box(const V3f& size);
[[nodiscard]] Mesh make_sphere(float radius);

/// A cylinder or a cone, with any of its three surfaces.
struct Frustum {
    float bottom_radius = 1;
    float top_radius = 1;
    float height = 2;
    bool has_side = true;
    bool has_bottom = true;
    bool has_top = true;
};

[[nodiscard]] Mesh make_frustum(const Frustum& frustum);

}  // namespace raykiln::io
