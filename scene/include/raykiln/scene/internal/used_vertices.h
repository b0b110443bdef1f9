#pragma once

#include <vector>

#include "raykiln/scene/mesh.h"

namespace raykiln {

/// The positions that triangles use, each once.
[[nodiscard]] inline std::vector<V3f> used_vertices(const Mesh& mesh) {
    std::vector<bool> seen(mesh.positions.size());
    std::vector<V3f> vertices;
    for (const Triangle& triangle : mesh.triangles) {
        for (const std::uint32_t vertex : triangle) {
            if (!seen[vertex]) {
                seen[vertex] = true;
                vertices.push_back(mesh.positions[vertex]);
            }
        }
    }
    return vertices;
}

}  // namespace raykiln
