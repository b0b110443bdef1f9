#include "mesh/t_junctions.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "mesh/corner_ring.h"
#include "mesh/kd_tree.h"
#include "mesh/repair.h"
#include "mesh/triangulate.h"

namespace raykiln::io {
namespace {

/// The points within `radius` of a line segment, which may have no length.
class Capsule {
public:
    Capsule(const V3d& from, const V3d& to, double radius) : from_(from), along_(to - from), radius_(radius) {
        bounds_.extendBy(from);
        bounds_.extendBy(to);
        bounds_ = Box3d(bounds_.min - V3d(radius), bounds_.max + V3d(radius));
    }

    /// The nearest point of the segment, from 0 to 1.
    [[nodiscard]] double share_at(const V3d& p) const {
        return along_ == V3d(0) ? 0 : std::clamp((p - from_).dot(along_) / along_.length2(), 0.0, 1.0);
    }

    [[nodiscard]] bool contains(const V3f& point) const {
        const V3d p(point);
        return bounds_.intersects(p) && (p - from_ - share_at(p) * along_).length2() <= radius_ * radius_;
    }

    /// The separating axis test of the segment against the box grown by the radius.
    [[nodiscard]] bool may_meet(const Box3f& candidate) const {
        const Box3d box{V3d(candidate.min), V3d(candidate.max)};
        if (!bounds_.intersects(box)) {
            return false;
        }
        const V3d half = box.size() / 2 + V3d(radius_);
        const V3d moment = (box.center() - from_).cross(along_);
        for (int axis = 0; axis < 3; ++axis) {
            const int u = (axis + 1) % 3;
            const int v = (axis + 2) % 3;
            if (std::abs(moment[axis]) > half[u] * std::abs(along_[v]) + half[v] * std::abs(along_[u])) {
                return false;
            }
        }
        return true;
    }

private:
    V3d from_;
    V3d along_;
    double radius_;
    Box3d bounds_;
};

class SeamCloser {
public:
    SeamCloser(std::span<const V3f> positions, std::span<Outline> polygons, double slack)
        : positions_(positions), slack_(slack), in_use_(positions.size()) {
        for (Outline& polygon : polygons) {
            if (are_within_range(positions, polygon)) {
                polygons_.push_back(&polygon);
                allowed_steps_ += steps_per_corner * polygon.size();
                for (const std::uint32_t vertex : polygon) {
                    in_use_[vertex] = true;
                }
            }
        }
    }

    /// The vertices that stay are further apart than the tolerance, so few searches find any one vertex.
    void weld() {
        KdTree<V3f> tree = tree_of_used_vertices();
        std::vector<std::uint32_t> replacement(positions_.size());
        for (std::uint32_t vertex = 0; vertex < positions_.size(); ++vertex) {
            if (in_use_[vertex]) {
                replacement[vertex] = vertex;
                tree.for_each_in(around(vertex, vertex), [&](std::uint32_t other) {
                    if (other > vertex && in_use_[other]) {
                        replacement[other] = vertex;
                        in_use_[other] = false;
                    }
                });
            }
        }
        for (Outline* polygon : polygons_) {
            for (std::uint32_t& vertex : *polygon) {
                vertex = replacement[vertex];
            }
            polygon->erase(std::unique(polygon->begin(), polygon->end()), polygon->end());
            if (polygon->size() > 1 && polygon->front() == polygon->back()) {
                polygon->pop_back();
            }
        }
    }

    std::size_t split_edges(Report& report) {
        KdTree<V3f> tree = tree_of_used_vertices();
        std::size_t insertions = 0;
        Outline split;
        for (Outline* polygon : polygons_) {
            if (polygon->size() < 3) {
                continue;
            }
            split.clear();
            for (std::size_t i = 0; i < polygon->size(); ++i) {
                append_edge(tree, (*polygon)[i], (*polygon)[(i + 1) % polygon->size()], split);
                if (tree.steps() + steps_per_insertion * (insertions + split.size() - i - 1) >
                    allowed_steps_) {
                    report.warn("too many edges overlap to close all T-junctions, so light may leak");
                    return insertions;
                }
            }
            insertions += split.size() - polygon->size();
            *polygon = split;
        }
        return insertions;
    }

private:
    // Real models take about 50 steps and less than one insertion for each corner.
    static constexpr std::size_t steps_per_corner = 512;
    static constexpr std::size_t steps_per_insertion = 128;

    [[nodiscard]] KdTree<V3f> tree_of_used_vertices() const {
        std::vector<KdTree<V3f>::Node> points;
        for (std::uint32_t vertex = 0; vertex < positions_.size(); ++vertex) {
            if (in_use_[vertex]) {
                points.push_back({positions_[vertex], vertex});
            }
        }
        return KdTree<V3f>(std::move(points));
    }

    [[nodiscard]] Capsule around(std::uint32_t from, std::uint32_t to) const {
        // Rounding both a vertex and an edge parts them by up to epsilon times the distance from the origin.
        // The factor leaves room for the few operations in single precision that made the vertex.
        constexpr double rounding = 3 * std::numeric_limits<float>::epsilon();
        const V3d a(positions_[from]);
        const V3d b(positions_[to]);
        return {a, b, slack_ + rounding * std::max(a.length(), b.length())};
    }

    /// Appends `from` and the vertices between it and `to`. They depend on the edge alone, and not on its
    /// direction, so an edge that was shared stays shared.
    void append_edge(KdTree<V3f>& tree, std::uint32_t from, std::uint32_t to, Outline& outline) {
        const Capsule edge = around(std::min(from, to), std::max(from, to));
        found_.clear();
        tree.for_each_in(edge, [&](std::uint32_t vertex) {
            const double share = edge.share_at(V3d(positions_[vertex]));
            if (vertex != from && vertex != to && share > 0 && share < 1) {
                found_.emplace_back(share, vertex);
            }
        });
        std::sort(found_.begin(), found_.end());
        if (from > to) {
            std::reverse(found_.begin(), found_.end());
        }
        outline.push_back(from);
        for (const auto& [share, vertex] : found_) {
            outline.push_back(vertex);
        }
    }

    std::span<const V3f> positions_;
    double slack_;
    std::vector<bool> in_use_;
    std::vector<Outline*> polygons_;
    std::vector<std::pair<double, std::uint32_t>> found_;
    std::size_t allowed_steps_ = 0;
};

/// Cuts the sharp corners off a convex polygon, shortest cut first. A corner along a side becomes sharp when
/// its neighbour goes, so no triangle has all three corners on one side.
class ConvexClipper {
public:
    ConvexClipper(Mesh& mesh, std::span<const std::uint32_t> vertices)
        : ring_(vertices, mesh.triangles), is_sharp_(vertices.size()) {
        points_.reserve(vertices.size());
        for (const std::uint32_t vertex : vertices) {
            const V3d point = V3d(mesh.positions[vertex]) - V3d(mesh.positions[vertices[0]]);
            normal_ += points_.empty() ? V3d(0) : points_.back().cross(point);
            points_.push_back(point);
        }
        normal_.normalize();
        constexpr double least_sharp_sine = 1.0 / 128;
        for (std::uint32_t i = 0; i < points_.size(); ++i) {
            const auto [a, b, c] = ring_.around(i, points_);
            const V3d in = b - a;
            const V3d out = c - b;
            if (in.cross(out).dot(normal_) >
                (in.dot(out) < 0 ? 0 : least_sharp_sine * in.length() * out.length())) {
                sharpen(i);
            }
        }
    }

    /// Triangles that all face forward tile the outline. Returns false as soon as one does not.
    bool run() {
        while (const std::optional<std::uint32_t> i = ring_.take_cheapest()) {
            const std::uint32_t previous = ring_.previous(*i);
            const std::uint32_t next = ring_.next(*i);
            if (ring_.remaining() > 3 && sharp_count_ == 3 && is_sharp_[previous] && is_sharp_[next]) {
                continue;  // Only a line would be left.
            }
            if (const auto [a, b, c] = ring_.around(*i, points_); (b - a).cross(c - a).dot(normal_) <= 0) {
                return false;
            }
            ring_.cut(*i);
            --sharp_count_;
            sharpen(previous);
            sharpen(next);
        }
        return ring_.remaining() == 2;
    }

private:
    void sharpen(std::uint32_t i) {
        sharp_count_ += is_sharp_[i] ? 0 : 1;
        is_sharp_[i] = true;
        ring_.enqueue(i, (points_[ring_.next(i)] - points_[ring_.previous(i)]).length2());
    }

    CornerRing ring_;
    std::vector<V3d> points_;
    std::vector<bool> is_sharp_;
    V3d normal_{0};
    std::size_t sharp_count_ = 0;
};

}  // namespace

std::size_t close_t_junctions(std::span<const V3f> positions, std::span<Outline> polygons, double slack,
                              Report& report) {
    SeamCloser closer(positions, polygons, slack);
    closer.weld();
    return closer.split_edges(report);
}

void add_seamed_polygon(Mesh& mesh, std::span<const std::uint32_t> corners, std::uint32_t material,
                        Report& report) {
    const std::size_t first = mesh.triangles.size();
    if (corners.size() > 3 && are_within_range(mesh.positions, corners) &&
        ConvexClipper(mesh, corners).run()) {
        mesh.materials.resize(mesh.triangles.size(), material);
    } else {
        mesh.triangles.resize(first);
        add_polygon(mesh, corners, material, report);
    }
}

}  // namespace raykiln::io
