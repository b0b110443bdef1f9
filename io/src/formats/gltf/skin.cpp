#include "formats/gltf/skin.h"

#include <utility>

#include "formats/gltf/accessor.h"
#include "mesh/node_tree.h"

namespace raykiln::io::gltf {
namespace {

M44d blended_matrix(const Skin& skin, std::span<const Influences> influences, std::size_t vertex) {
    M44d sum(0.0);
    double total = 0;
    for (const Influences& set : influences) {
        for (int i = 0; i < 4; ++i) {
            if (const double weight = set.weights[vertex][i]; weight != 0) {
                sum += (*skin.joints)[static_cast<std::size_t>(set.joints[vertex][i])] * weight;
                total += weight;
            }
        }
    }
    return total != 0 ? sum / total : skin.world_from_node;
}

}  // namespace

std::vector<M44d> joint_matrices(const Document& document, int skin, std::span<const M44d> world_from_nodes,
                                 Budget& budget) {
    const JsonValue source = document.json()["skins"].element(skin);
    std::vector<M44d> matrices = source.required("joints").list(
        [&](const JsonValue& joint) { return world_from_nodes[joint.index_into("nodes")]; });
    if (const int accessor = source["inverseBindMatrices"].index_into("accessors"); accessor >= 0) {
        budget.spend(sparse_index_size(document, accessor), "skins", skin);
        const Accessor joint_from_mesh(document, accessor);
        if (joint_from_mesh.components() != 16 || joint_from_mesh.size() < matrices.size()) {
            document.fail("skins", skin, "it does not have an inverse bind matrix for each joint");
        }
        for (std::size_t i = 0; i < matrices.size(); ++i) {
            matrices[i] = joint_from_mesh.matrix(i) * matrices[i];
        }
    }
    return matrices;
}

std::vector<V3d> apply_skin(const Skin& skin, std::span<const Influences> influences, Mesh& mesh) {
    std::vector<V3d> positions(mesh.positions.size());
    std::vector<bool> is_mirrored(mesh.positions.size());
    for (std::size_t i = 0; i < mesh.positions.size(); ++i) {
        const M44d m = blended_matrix(skin, influences, i);
        const V3d x = row_of(m, 0);
        const V3d y = row_of(m, 1);
        const V3d z = row_of(m, 2);
        const auto turned = [&](const V3d& v) { return v.x * x + v.y * y + v.z * z; };
        const float side = x.cross(y).dot(z) < 0 ? -1 : 1;
        is_mirrored[i] = side < 0;
        positions[i] = turned(mesh.positions[i]) + m.translation();
        if (!mesh.normals.empty()) {
            const V3d n(mesh.normals[i]);  // The cofactors are the inverse transpose, but for a scale.
            mesh.normals[i] =
                side * V3f((n.x * y.cross(z) + n.y * z.cross(x) + n.z * x.cross(y)).normalized());
        }
        if (!mesh.tangents.empty()) {
            const V3f tangent(turned(xyz(mesh.tangents[i])).normalized());
            mesh.tangents[i] = {tangent.x, tangent.y, tangent.z, side * mesh.tangents[i].w};
        }
    }
    for (Triangle& triangle : mesh.triangles) {
        if (is_mirrored[triangle[0]]) {
            std::swap(triangle[1], triangle[2]);
        }
    }
    return positions;
}

}  // namespace raykiln::io::gltf
