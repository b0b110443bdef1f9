#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

#include "raykiln/scene/mesh.h"

namespace raykiln::io {

/// Gives each of `corners` a vertex of its own, and renumbers them. The mesh has no triangles yet, and no
/// attributes but normals, `uvs` and colours.
inline void unshare_vertices(Mesh& mesh, std::span<std::uint32_t> corners) {
    const auto spread = [&](auto& of_vertices) {
        const auto shared = std::exchange(of_vertices, {});
        for (std::size_t i = 0; !shared.empty() && i < corners.size(); ++i) {
            of_vertices.push_back(shared[corners[i]]);
        }
    };
    spread(mesh.positions);
    spread(mesh.normals);
    spread(mesh.uvs);
    spread(mesh.colors);
    std::iota(corners.begin(), corners.end(), 0U);
}

}  // namespace raykiln::io
