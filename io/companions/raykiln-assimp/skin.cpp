#include "skin.h"

#include <vector>

#include "raykiln/scene/internal/origin.h"

namespace raykiln::io::assimp {

V3d pose_skin(Mesh& vertices, const aiMesh& source, std::span<const M44d> world_from_mesh,
              const M44d& world_from_unbound) {
    const std::size_t count = vertices.positions.size();
    // The last entry of each sum is that of its weights.
    std::vector<M44d> sums(count, M44d(0.0));
    for (unsigned bone = 0; bone < source.mNumBones; ++bone) {
        for (const aiVertexWeight& weight :
             std::span(source.mBones[bone]->mWeights, source.mBones[bone]->mNumWeights)) {
            if (weight.mVertexId < count && weight.mWeight > 0) {
                sums[weight.mVertexId] += world_from_mesh[bone] * static_cast<double>(weight.mWeight);
            }
        }
    }
    std::vector<V3d> posed(count);
    for (std::size_t i = 0; i < count; ++i) {
        const M44d matrix = sums[i][3][3] > 0 ? sums[i] / sums[i][3][3] : world_from_unbound;
        posed[i] = V3d(vertices.positions[i]) * matrix;
        if (!vertices.normals.empty()) {
            V3d normal;
            matrix.inverse().transposed().multDirMatrix(V3d(vertices.normals[i]), normal);
            vertices.normals[i] = normal.normalized();
        }
    }
    const V3d origin = local_origin(posed);
    for (std::size_t i = 0; i < count; ++i) {
        vertices.positions[i] = posed[i] - origin;
    }
    return origin;
}

}  // namespace raykiln::io::assimp
