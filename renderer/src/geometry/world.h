#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "geometry/corners.h"
#include "geometry/face_records.h"
#include "geometry/pose.h"
#include "raykiln/accel/bvh.h"
#include "raykiln/scene/scene.h"

namespace raykiln {

/// Up to this many placed triangles, one tree over copies of them all is worth its memory and build time.
inline constexpr std::uint64_t default_flatten_limit = 1U << 20;

/// What the instance number of a hit stands for.
struct Piece {
    /// A zero normal or tangent in it stands for none.
    const Mesh* mesh = nullptr;
    /// None if the mesh is in world space.
    std::optional<Pose> pose{};
};

/// A face as the scene numbers it, however the world has merged meshes.
struct PlacedFace {
    /// An index into `place_meshes`.
    std::uint32_t object = 0;
    /// An index into that mesh's triangles.
    std::uint32_t face = 0;
};

using FaceVisibilities = std::unordered_map<const Mesh*, std::vector<accel::FaceVisibility>>;

/// A scene's geometry, ready for rays. Small scenes are flattened into one mesh. In large ones, meshes that
/// are placed more than once become instances, and the rest is flattened.
class World {
public:
    /// The scene must outlive the world. Throws `Error` for too many triangles.
    explicit World(const Scene& scene, std::uint64_t flatten_limit = default_flatten_limit);

    [[nodiscard]] const accel::Bvh& bvh() const { return bvh_; }
    [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
    [[nodiscard]] const Box3f& bounds() const { return bounds_; }

    /// Empty if the world has instances, or very many faces.
    [[nodiscard]] std::span<const FaceRecord> faces() const { return faces_; }

    [[nodiscard]] FacePoint point_of(const accel::Hit& hit) const {
        return {pieces_[hit.instance].mesh, hit.face, hit.u, hit.v};
    }

    [[nodiscard]] PlacedFace placed_face(const accel::Hit& hit) const;
    [[nodiscard]] std::size_t object_count() const { return objects_.size(); }

    /// Whether the meshes are too large to stay in a core's cache.
    [[nodiscard]] bool outgrows_cache() const { return outgrows_cache_; }

    /// The point from which the tree's rounding errors grow: the middle of a scene that lies far from the
    /// origin, else the origin.
    [[nodiscard]] V3f centre() const;

private:
    std::vector<Piece> make_pieces(const Scene& scene, std::uint64_t flatten_limit);

    /// The numbers of the flattened placements, then of the instanced ones.
    std::vector<std::uint32_t> objects_;
    /// The first face of each flattened placement.
    std::vector<std::uint32_t> flattened_starts_;
    std::unique_ptr<const Mesh> flattened_;
    std::vector<Piece> pieces_;
    FaceVisibilities visibilities_;
    accel::Bvh bvh_;
    std::vector<FaceRecord> faces_;
    Box3f bounds_;
    bool outgrows_cache_;
};

}  // namespace raykiln
