#include "geometry/flatten.h"

#include <algorithm>
#include <string>

#include "geometry/transform.h"
#include "raykiln/scene/diagnostics.h"

namespace raykiln {
namespace {

/// Their tree alone would take some 25 GB.
constexpr std::uint64_t max_flattened_triangles = 1U << 28;
/// Vertex numbers have 32 bits.
constexpr std::uint64_t max_flattened_vertices = 0xFFFFFFFF;

void append_placed(const Mesh& mesh, const M44d& world_from_mesh, Mesh& merged) {
    const Transform transform(world_from_mesh);
    const auto first = static_cast<std::uint32_t>(merged.positions.size());
    for (const V3f& position : mesh.positions) {
        merged.positions.emplace_back(V3d(position) * world_from_mesh);
    }
    for (std::size_t i = 0; i < mesh.normals.size(); ++i) {
        merged.normals[first + i] = transform.normal(mesh.normals[i]);
    }
    // A mirror reverses the transformed vertex normals, which keeps the bitangent, but not the face's own
    // normal.
    const float handedness = transform.mirrored && mesh.normals.empty() ? -1 : 1;
    for (std::size_t i = 0; i < mesh.tangents.size(); ++i) {
        const V4f& own = mesh.tangents[i];
        const V3f tangent = transform.direction({own.x, own.y, own.z});
        merged.tangents[first + i] = {tangent.x, tangent.y, tangent.z, own.w * handedness};
    }
    const auto copy = [&](auto attribute) {
        if (!(mesh.*attribute).empty()) {
            std::ranges::copy(mesh.*attribute, (merged.*attribute).begin() + first);
        }
    };
    copy(&Mesh::uvs);
    copy(&Mesh::second_uvs);
    copy(&Mesh::colors);
    const std::size_t second = transform.mirrored ? 2 : 1;  // Keeps the front.
    for (const Triangle& t : mesh.triangles) {
        merged.triangles.push_back({first + t[0], first + t[second], first + t[3 - second]});
    }
    merged.materials.insert(merged.materials.end(), mesh.materials.begin(), mesh.materials.end());
}

}  // namespace

Mesh flatten(const Scene& scene, std::span<const MeshInstance> placements) {
    std::size_t vertices = 0;
    std::size_t triangles = 0;
    for (const MeshInstance& placement : placements) {
        const Mesh& mesh = scene.meshes[placement.mesh];
        vertices += mesh.positions.size();
        triangles += mesh.triangles.size();
    }
    if (triangles > max_flattened_triangles || vertices > max_flattened_vertices) {
        throw Error("the scene has " + std::to_string(triangles) + " triangles and " +
                    std::to_string(vertices) + " vertices that cannot be instanced; the limits are " +
                    std::to_string(max_flattened_triangles) + " and " +
                    std::to_string(max_flattened_vertices));
    }
    Mesh merged;
    const auto make_room = [&](auto attribute, const auto& absent) {
        if (std::ranges::any_of(placements, [&](const MeshInstance& placement) {
                return !(scene.meshes[placement.mesh].*attribute).empty();
            })) {
            (merged.*attribute).assign(vertices, absent);
        }
    };
    make_room(&Mesh::normals, V3f(0));
    make_room(&Mesh::uvs, V2f(0));
    make_room(&Mesh::second_uvs, V2f(0));
    make_room(&Mesh::colors, Rgba(1));
    make_room(&Mesh::tangents, V4f(0));
    merged.positions.reserve(vertices);
    merged.triangles.reserve(triangles);
    merged.materials.reserve(triangles);
    for (const MeshInstance& placement : placements) {
        append_placed(scene.meshes[placement.mesh], placement.world_from_mesh, merged);
    }
    return merged;
}

}  // namespace raykiln
