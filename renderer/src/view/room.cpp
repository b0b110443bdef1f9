#include "view/room.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace raykiln {
namespace {

/// How far a wall may stand from its side of the bounds, as a share of their size.
constexpr double wall_margin = 0.08;
/// A side is a wall if this share of it is covered, which leaves room for windows and doors.
constexpr double least_wall_cover = 0.7;
/// An open side has no wall up to this share of the way in. A cabinet with a handle has one.
constexpr double open_depth = 0.75;
/// Anything thinner than this share of its length is a panel.
constexpr double least_room_depth = 0.1;

template <class Visit>
void visit_placed_triangles(const Scene& scene, std::span<const MeshInstance> instances,
                            const Subject& subject, const M44d& upright_from_world, const Visit& visit) {
    std::vector<V3d> placed;
    for (const MeshInstance& instance : instances) {
        const Mesh& mesh = scene.meshes[instance.mesh];
        const M44d upright_from_mesh = instance.world_from_mesh * upright_from_world;
        placed.resize(mesh.positions.size());
        std::ranges::transform(mesh.positions, placed.begin(),
                               [&](const V3f& position) { return V3d(position) * upright_from_mesh; });
        const auto is_shown = [&](std::uint32_t vertex) {
            return subject.holds(V3d(mesh.positions[vertex]) * instance.world_from_mesh);
        };
        for (const Triangle& t : mesh.triangles) {
            if (subject.is_whole_scene || std::ranges::all_of(t, is_shown)) {
                visit(placed[t[0]], placed[t[1]], placed[t[2]]);
            }
        }
    }
}

/// How much of one side of the bounds is covered. The two windings are kept apart, so that the two faces of a
/// thick wall count once.
class Side {
public:
    /// A triangle's signed share of the side, and its share of the way to the opposite one.
    void add(double share, double depth) {
        const std::size_t winding = share > 0 ? 1 : 0;
        along_[winding] += depth < wall_margin ? std::abs(share) : 0;
        behind_[winding] += depth < open_depth ? std::abs(share) : 0;
    }

    [[nodiscard]] bool is_wall() const { return std::max(along_[0], along_[1]) > least_wall_cover; }
    [[nodiscard]] bool is_open() const { return std::max(behind_[0], behind_[1]) < least_wall_cover; }

private:
    std::array<double, 2> along_{};
    std::array<double, 2> behind_{};
};

}  // namespace

std::optional<RoomOpening> find_room_opening(const Scene& scene, std::span<const MeshInstance> instances,
                                             const Subject& subject, const M44d& upright_from_world) {
    Box3d bounds;
    visit_placed_triangles(scene, instances, subject, upright_from_world,
                           [&](const auto&... corners) { (bounds.extendBy(corners), ...); });
    const V3d size = bounds.size();
    if (!(std::min({size.x, size.y, size.z}) > least_room_depth * std::max({size.x, size.y, size.z}))) {
        return std::nullopt;
    }

    std::array<Side, 3> low;
    std::array<Side, 3> high;
    const auto add = [&](const V3d& a, const V3d& b, const V3d& c) {
        const V3d area = (b - a).cross(c - a) / 2;
        const V3d place = ((a + b + c) / 3 - bounds.min) / size;
        for (int axis = 0; axis < 3; ++axis) {
            const double share = area[axis] * size[axis] / (size.x * size.y * size.z);
            low[axis].add(share, place[axis]);
            high[axis].add(share, 1 - place[axis]);
        }
    };
    visit_placed_triangles(scene, instances, subject, upright_from_world, add);

    V3d outward(0);
    for (const int axis : {0, 2}) {
        if (low[axis].is_wall() && high[axis].is_open()) {
            outward[axis] = 1;
        } else if (high[axis].is_wall() && low[axis].is_open()) {
            outward[axis] = -1;
        } else if (!low[axis].is_wall() || !high[axis].is_wall()) {
            return std::nullopt;
        }
    }
    if (outward == V3d(0) || !low[1].is_wall()) {
        return std::nullopt;
    }
    return RoomOpening{outward, high[1].is_wall()};
}

}  // namespace raykiln
