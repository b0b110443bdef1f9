#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "mesh/smooth.h"

namespace raykiln::io {

/// Gives normals to a mesh whose faces share no vertices. Faces that meet at one position, and at less than
/// `crease_degrees`, are shaded as one smooth surface. The positions must be finite.
inline void smooth_by_position(Mesh& mesh, double crease_degrees) {
    std::map<std::array<float, 3>, std::uint64_t> key_of_position;
    std::vector<SmoothVertex> vertices;
    for (std::uint32_t i = 0; i < mesh.positions.size(); ++i) {
        const V3f& p = mesh.positions[i];
        vertices.push_back({key_of_position.try_emplace({p.x, p.y, p.z}, i).first->second, i});
    }
    smooth_normals(mesh, std::move(vertices), crease_degrees);
}

}  // namespace raykiln::io
