#pragma once

#include <cstdint>
#include <vector>

#include "raykiln/scene/mesh.h"

namespace raykiln {

/// What every hit needs of its face, in one cache line where the mesh takes five. Kernels load it in groups
/// of four words.
struct alignas(64) FaceRecord {
    V3f first{0};
    std::uint32_t material = 0;
    alignas(16) V3f second{0};
    alignas(16) V3f third{0};
};

/// One for each face, or none where they would take too much memory.
[[nodiscard]] inline std::vector<FaceRecord> make_face_records(const Mesh& mesh) {
    constexpr std::size_t most_faces = 1U << 21;
    std::vector<FaceRecord> records;
    if (mesh.triangles.size() <= most_faces) {
        records.reserve(mesh.triangles.size());
        for (const Triangle& t : mesh.triangles) {
            records.push_back({mesh.positions[t[0]], mesh.materials[records.size()], mesh.positions[t[1]],
                               mesh.positions[t[2]]});
        }
    }
    return records;
}

}  // namespace raykiln
