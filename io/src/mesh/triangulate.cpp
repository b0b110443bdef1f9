#include "mesh/triangulate.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <tuple>

#include "mesh/point_tree.h"
#include "mesh/repair.h"

namespace raykiln::io {
namespace {

/// The corners as seen along the axis nearest to the polygon's normal, from the side where they run
/// counter-clockwise. Dropping a coordinate rounds nothing.
std::vector<V2d> project_polygon(const Mesh& mesh, std::span<const std::uint32_t> corners) {
    const V3d origin(mesh.positions[corners[0]]);
    V3d normal(0);
    V3d extent(0);  // Does not cancel, as the normal of a bow tie does.
    for (std::size_t i = 2; i < corners.size(); ++i) {
        const V3d part =
            (V3d(mesh.positions[corners[i - 1]]) - origin).cross(V3d(mesh.positions[corners[i]]) - origin);
        normal += part;
        extent += V3d(std::abs(part.x), std::abs(part.y), std::abs(part.z));
    }
    const V3d size =
        normal == V3d(0) ? extent : V3d(std::abs(normal.x), std::abs(normal.y), std::abs(normal.z));
    const int axis = static_cast<int>(Box3d(V3d(0), size).majorAxis());
    const double handedness = normal[axis] < 0 ? -1 : 1;
    std::vector<V2d> points;
    points.reserve(corners.size());
    for (const std::uint32_t corner : corners) {
        const V3f& p = mesh.positions[corner];
        points.emplace_back(p[(axis + 1) % 3], handedness * p[(axis + 2) % 3]);
    }
    return points;
}

/// Ear clipping (Meisters 1975, "Polygons have ears"). Cutting off an ear can change only whether its two
/// neighbours are ears, so there are about 3n tests, each a search of a tree. The shortest cut goes first,
/// which keeps triangles compact and the searches small.
class EarClipper {
public:
    EarClipper(std::span<const V2d> points, std::span<const std::uint32_t> vertices,
               std::vector<Triangle>& output)
        : output_(output), remaining_(points.size()) {
        const auto count = static_cast<std::uint32_t>(points.size());
        std::vector<PointTree::Point> not_convex;
        ring_.reserve(count);
        for (std::uint32_t i = 0; i < count; ++i) {
            const Corner& corner =
                ring_.emplace_back(Corner{points[i], vertices[i], (i + count - 1) % count, (i + 1) % count});
            if (turn(points[corner.previous], points[i], points[corner.next]) <= 0) {
                not_convex.push_back({points[i], i});
            }
        }
        // If any corner lies in a would-be ear, then one of these does.
        obstacles_ = PointTree(std::move(not_convex));
    }

    /// Returns false if the polygon turned out to cross itself.
    bool run() {
        // Where a polygon touches itself, a cut can free a corner far away, which only a new round finds.
        constexpr int max_rounds = 16;
        for (int round = 0; round < max_rounds && remaining_ > 2; ++round) {
            for (std::uint32_t i = 0; i < ring_.size(); ++i) {
                enqueue(i);
            }
            clip_queued_ears();
        }
        const bool is_simple = remaining_ == 2;
        for (std::uint32_t i = 0; remaining_ > 2; ++i) {
            if (!ring_[i].clipped) {
                clip(i);
            }
        }
        return is_simple;
    }

private:
    struct Corner {
        V2d point;
        std::uint32_t vertex = 0;
        std::uint32_t previous = 0;
        std::uint32_t next = 0;
        bool clipped = false;
    };

    /// The squared length of a cut, the corner that it removes, and that corner's neighbours at the time.
    using Cut = std::tuple<double, std::uint32_t, std::uint32_t, std::uint32_t>;

    [[nodiscard]] PointTree::Corners triangle_at(const Corner& corner) const {
        return {ring_[corner.previous].point, corner.point, ring_[corner.next].point};
    }

    void enqueue(std::uint32_t i) {
        const Corner& corner = ring_[i];
        if (corner.clipped) {
            return;
        }
        const auto [a, b, c] = triangle_at(corner);
        const double bend = turn(a, b, c);
        if (bend > 0) {
            cuts_.emplace((c - a).length2(), i, corner.previous, corner.next);
        } else if (bend == 0 && (a - b).dot(c - b) >= 0) {
            // A repeated corner or the tip of a spike, which would mislead its neighbours: it goes first.
            cuts_.emplace(-1, i, corner.previous, corner.next);
        }
    }

    [[nodiscard]] bool is_blocked(const Corner& corner) const {
        return obstacles_.any_in(triangle_at(corner), [&](std::uint32_t i) { return !ring_[i].clipped; });
    }

    void clip_queued_ears() {
        while (!cuts_.empty() && remaining_ > 2) {
            const auto [length, i, previous, next] = cuts_.top();
            cuts_.pop();
            const Corner& corner = ring_[i];
            const bool is_current = !corner.clipped && corner.previous == previous && corner.next == next;
            if (is_current && (length < 0 || !is_blocked(corner))) {
                clip(i);
                enqueue(previous);
                enqueue(next);
            }
        }
    }

    void clip(std::uint32_t i) {
        Corner& corner = ring_[i];
        output_.push_back({ring_[corner.previous].vertex, corner.vertex, ring_[corner.next].vertex});
        ring_[corner.previous].next = corner.next;
        ring_[corner.next].previous = corner.previous;
        corner.clipped = true;
        --remaining_;
    }

    std::vector<Triangle>& output_;
    std::vector<Corner> ring_;
    std::size_t remaining_;
    PointTree obstacles_;
    std::priority_queue<Cut, std::vector<Cut>, std::greater<>> cuts_;
};

/// Whether the diagonal from the first corner lies inside.
bool splits_at_first_corner(const Mesh& mesh, std::span<const std::uint32_t> quad) {
    const auto from_first = [&](std::size_t i) {
        return V3d(mesh.positions[quad[i]]) - V3d(mesh.positions[quad[0]]);
    };
    return from_first(1).cross(from_first(2)).dot(from_first(2).cross(from_first(3))) > 0;
}

}  // namespace

void add_polygon(Mesh& mesh, std::span<const std::uint32_t> corners, std::uint32_t material, Report& report) {
    const auto is_usable = [&](std::uint32_t vertex) { return is_within_range(mesh.positions[vertex]); };
    if (corners.size() < 3) {
        report.warn("dropped a face with fewer than three corners");
    } else if (!std::all_of(corners.begin(), corners.end(), is_usable)) {
        report.warn(dropped_face_warning);
    } else if (corners.size() == 3 || (corners.size() == 4 && splits_at_first_corner(mesh, corners))) {
        for (std::size_t i = 2; i < corners.size(); ++i) {
            mesh.triangles.push_back({corners[0], corners[i - 1], corners[i]});
        }
    } else if (!EarClipper(project_polygon(mesh, corners), corners, mesh.triangles).run()) {
        report.warn("a polygon crosses itself, so its filling may be wrong");
    }
    mesh.materials.resize(mesh.triangles.size(), material);
}

}  // namespace raykiln::io
