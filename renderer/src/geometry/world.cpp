#include "geometry/world.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <unordered_map>

#include "geometry/visibility.h"
#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/placement.h"

namespace raykiln {
namespace {

/// Their tree alone would take some 25 GB.
constexpr std::uint64_t max_flattened_triangles = 1U << 28;
/// Vertex numbers have 32 bits.
constexpr std::uint64_t max_flattened_vertices = 0xFFFFFFFF;

constexpr std::size_t core_cache_bytes = 1U << 20;

void append_placed(const Mesh& mesh, const M44d& world_from_mesh, Mesh& merged) {
    const Pose pose(world_from_mesh);
    const auto first = static_cast<std::uint32_t>(merged.positions.size());
    for (const V3f& position : mesh.positions) {
        merged.positions.emplace_back(V3d(position) * world_from_mesh);
    }
    for (std::size_t i = 0; i < mesh.normals.size(); ++i) {
        merged.normals[first + i] = pose.normal(mesh.normals[i]);
    }
    // A mirror reverses the posed vertex normals, which keeps the bitangent, but not the face's own normal.
    const float handedness = pose.mirrored && mesh.normals.empty() ? -1 : 1;
    for (std::size_t i = 0; i < mesh.tangents.size(); ++i) {
        const V4f& own = mesh.tangents[i];
        const V3f tangent = pose.direction({own.x, own.y, own.z});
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
    const std::size_t second = pose.mirrored ? 2 : 1;  // Keeps the front.
    for (const Triangle& t : mesh.triangles) {
        merged.triangles.push_back({first + t[0], first + t[second], first + t[3 - second]});
    }
    merged.materials.insert(merged.materials.end(), mesh.materials.begin(), mesh.materials.end());
}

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

/// Moves the placements that are worth instancing to the end, and returns them. Their `numbers` move too.
std::span<const MeshInstance> set_aside_instances(const Scene& scene, std::vector<MeshInstance>& placements,
                                                  std::vector<std::uint32_t>& numbers,
                                                  std::uint64_t flatten_limit) {
    std::vector<std::size_t> uses(scene.meshes.size());
    std::uint64_t triangles = 0;
    std::uint64_t vertices = 0;
    for (const MeshInstance& placement : placements) {
        ++uses[placement.mesh];
        triangles += scene.meshes[placement.mesh].triangles.size();
        vertices += scene.meshes[placement.mesh].positions.size();
    }
    // Unused vertices are copied too, so they count.
    if (std::max(triangles, vertices / 3) <= flatten_limit) {
        return {};
    }
    const auto first = std::stable_partition(numbers.begin(), numbers.end(), [&](std::uint32_t number) {
        return uses[placements[number].mesh] == 1 || !Pose(placements[number].world_from_mesh).is_moderate();
    });
    std::vector<MeshInstance> moved(placements.size());
    std::ranges::transform(numbers, moved.begin(), [&](std::uint32_t number) { return placements[number]; });
    placements = std::move(moved);
    return {placements.begin() + (first - numbers.begin()), placements.end()};
}

accel::Bvh build_mesh_tree(const Mesh& mesh, const FaceVisibilities& visibilities) {
    return {{reinterpret_cast<const float*>(mesh.positions.data()), 3 * mesh.positions.size()},
            {reinterpret_cast<const std::uint32_t*>(mesh.triangles.data()), 3 * mesh.triangles.size()},
            {.visibility = visibilities.at(&mesh), .borrow_arrays = true}};
}

FaceVisibilities visibilities_of(const std::vector<Piece>& pieces, const std::vector<Material>& materials) {
    FaceVisibilities visibilities;
    for (const Piece& piece : pieces) {
        if (const auto [entry, is_new] = visibilities.try_emplace(piece.mesh); is_new) {
            entry->second = face_visibilities(*piece.mesh, materials);
        }
    }
    return visibilities;
}

accel::Transform to_transform(const Pose& pose) {
    accel::Transform rows;
    for (int i = 0; i < 3; ++i) {
        rows[i] = {pose.axes[0][i], pose.axes[1][i], pose.axes[2][i], pose.origin[i]};
    }
    return rows;
}

accel::Bvh build_two_levels(const std::vector<Piece>& pieces, const FaceVisibilities& visibilities) {
    std::unordered_map<const Mesh*, std::size_t> numbers;
    std::vector<const Mesh*> meshes;
    for (const Piece& piece : pieces) {
        if (numbers.try_emplace(piece.mesh, meshes.size()).second) {
            meshes.push_back(piece.mesh);
        }
    }
    std::vector<std::optional<accel::Bvh>> trees(meshes.size());
    tbb::parallel_for(std::size_t{0}, meshes.size(),
                      [&](std::size_t i) { trees[i] = build_mesh_tree(*meshes[i], visibilities); });

    std::vector<accel::Instance> instances;
    instances.reserve(pieces.size());
    for (const Piece& piece : pieces) {
        instances.push_back({*trees[numbers[piece.mesh]],
                             piece.pose ? to_transform(*piece.pose) : accel::identity_transform});
    }
    return accel::Bvh(instances);
}

bool is_one_mesh(const std::vector<Piece>& pieces) { return pieces.size() == 1 && !pieces[0].pose; }

accel::Bvh build_world_tree(const std::vector<Piece>& pieces, const FaceVisibilities& visibilities) {
    try {
        return is_one_mesh(pieces) ? build_mesh_tree(*pieces[0].mesh, visibilities)
                                   : build_two_levels(pieces, visibilities);
    } catch (const std::invalid_argument& refusal) {
        throw Error(std::string("the geometry cannot be traced: ") + refusal.what());
    }
}

/// Loose for rotated instances, but it reads each mesh only once.
Box3f rough_bounds(const std::vector<Piece>& pieces) {
    std::unordered_map<const Mesh*, Box3f> mesh_bounds;
    Box3f bounds;
    for (const Piece& piece : pieces) {
        const auto [entry, is_new] = mesh_bounds.try_emplace(piece.mesh);
        Box3f& box = entry->second;
        if (is_new) {
            for (const V3f& position : piece.mesh->positions) {
                box.extendBy(position);
            }
        }
        if (piece.pose && !box.isEmpty()) {
            const V3f middle = piece.pose->point(box.center());
            const V3f reach = piece.pose->magnitude(box.size() / 2);
            bounds.extendBy({middle - reach, middle + reach});
        } else {
            bounds.extendBy(box);
        }
    }
    return bounds;
}

}  // namespace

World::World(const Scene& scene, std::uint64_t flatten_limit)
    : pieces_(make_pieces(scene, flatten_limit)),
      visibilities_(visibilities_of(pieces_, scene.materials)),
      bvh_(build_world_tree(pieces_, visibilities_)),
      faces_(is_one_mesh(pieces_) ? make_face_records(*pieces_[0].mesh) : std::vector<FaceRecord>()),
      bounds_(rough_bounds(pieces_)),
      outgrows_cache_(bvh_.statistics().bytes > core_cache_bytes) {}

std::vector<Piece> World::make_pieces(const Scene& scene, std::uint64_t flatten_limit) {
    std::vector<MeshInstance> placements = place_meshes(scene);
    objects_.resize(placements.size());
    std::iota(objects_.begin(), objects_.end(), 0);
    const std::span<const MeshInstance> instanced =
        set_aside_instances(scene, placements, objects_, flatten_limit);
    const std::span<const MeshInstance> flat(placements.data(), placements.size() - instanced.size());
    std::uint32_t start = 0;
    for (const MeshInstance& placement : flat) {
        flattened_starts_.push_back(start);
        start += static_cast<std::uint32_t>(scene.meshes[placement.mesh].triangles.size());
    }

    std::vector<Piece> pieces;
    pieces.reserve(instanced.size() + 1);
    if (flat.size() == 1 && flat[0].world_from_mesh == M44d()) {
        pieces.push_back({&scene.meshes[flat[0].mesh]});
    } else if (!flat.empty() || instanced.empty()) {
        flattened_ = std::make_unique<const Mesh>(flatten(scene, flat));
        pieces.push_back({flattened_.get()});
    }
    for (const MeshInstance& placement : instanced) {
        pieces.push_back({&scene.meshes[placement.mesh], Pose(placement.world_from_mesh)});
    }
    return pieces;
}

PlacedFace World::placed_face(const accel::Hit& hit) const {
    if (pieces_[hit.instance].pose) {
        // Both lists end with the instances.
        return {objects_[objects_.size() - (pieces_.size() - hit.instance)], hit.face};
    }
    const auto start = std::ranges::upper_bound(flattened_starts_, hit.face) - 1;
    return {objects_[start - flattened_starts_.begin()], hit.face - *start};
}

V3f World::centre() const {
    constexpr float far_in_diagonals = 4;
    const bool is_far =
        !bounds_.isEmpty() && bounds_.center().length() > far_in_diagonals * bounds_.size().length();
    return is_far ? bounds_.center() : V3f(0);
}

}  // namespace raykiln
