#include "mesh/t_junctions.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <queue>
#include <tuple>
#include <utility>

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

    [[nodiscard]] bool contains(const V3d& p) const {
        return bounds_.intersects(p) && (p - from_ - share_at(p) * along_).length2() <= radius_ * radius_;
    }

    /// The separating axis test of the segment against the box grown by the radius.
    [[nodiscard]] bool may_meet(const Box3d& box) const {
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

/// A k-d tree over some of the vertices. The middle node of a range is the root of that range.
class VertexTree {
public:
    VertexTree(std::span<const V3f> positions, const std::vector<bool>& included) {
        for (std::uint32_t vertex = 0; vertex < positions.size(); ++vertex) {
            if (included[vertex]) {
                nodes_.push_back({positions[vertex], vertex, {}});
            }
        }
        build(nodes_);
    }

    /// Calls `visit` with each vertex in the capsule, and returns the number of nodes looked at.
    template <class Visit>
    std::size_t for_each_in(const Capsule& capsule, Visit visit) const {
        return search(nodes_, capsule, visit);
    }

private:
    struct Node {
        V3f position;
        std::uint32_t vertex = 0;
        Box3f subtree_bounds;
    };

    static void build(std::span<Node> nodes) {
        if (nodes.empty()) {
            return;
        }
        Box3f bounds;
        for (const Node& node : nodes) {
            bounds.extendBy(node.position);
        }
        const std::size_t middle = nodes.size() / 2;
        const int axis = static_cast<int>(bounds.majorAxis());
        std::nth_element(
            nodes.data(), nodes.data() + middle, nodes.data() + nodes.size(),
            [axis](const Node& a, const Node& b) { return a.position[axis] < b.position[axis]; });
        nodes[middle].subtree_bounds = bounds;
        build(nodes.first(middle));
        build(nodes.subspan(middle + 1));
    }

    template <class Visit>
    static std::size_t search(std::span<const Node> nodes, const Capsule& capsule, Visit& visit) {
        if (nodes.empty()) {
            return 0;
        }
        const std::size_t middle = nodes.size() / 2;
        const Node& node = nodes[middle];
        if (!capsule.may_meet({V3d(node.subtree_bounds.min), V3d(node.subtree_bounds.max)})) {
            return 1;
        }
        if (capsule.contains(V3d(node.position))) {
            visit(node.vertex);
        }
        const std::size_t below = search(nodes.first(middle), capsule, visit);
        return 1 + below + search(nodes.subspan(middle + 1), capsule, visit);
    }

    std::vector<Node> nodes_;
};

class SeamCloser {
public:
    SeamCloser(std::span<const V3f> positions, std::span<Outline> polygons, double slack)
        : positions_(positions), slack_(slack), in_use_(positions.size()) {
        const auto is_usable = [&](std::uint32_t vertex) { return is_within_range(positions[vertex]); };
        for (Outline& polygon : polygons) {
            if (std::all_of(polygon.begin(), polygon.end(), is_usable)) {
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
        const VertexTree tree(positions_, in_use_);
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
        const VertexTree tree(positions_, in_use_);
        std::size_t insertions = 0;
        Outline split;
        for (Outline* polygon : polygons_) {
            if (polygon->size() < 3) {
                continue;
            }
            split.clear();
            for (std::size_t i = 0; i < polygon->size(); ++i) {
                append_edge(tree, (*polygon)[i], (*polygon)[(i + 1) % polygon->size()], split);
                if (steps_ > allowed_steps_) {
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
    static constexpr std::size_t steps_per_corner = 1024;
    static constexpr std::size_t steps_per_insertion = 64;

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
    void append_edge(const VertexTree& tree, std::uint32_t from, std::uint32_t to, Outline& outline) {
        const Capsule edge = around(std::min(from, to), std::max(from, to));
        found_.clear();
        steps_ += tree.for_each_in(edge, [&](std::uint32_t vertex) {
            const double share = edge.share_at(V3d(positions_[vertex]));
            if (vertex != from && vertex != to && share > 0 && share < 1) {
                found_.emplace_back(share, vertex);
            }
        });
        steps_ += steps_per_insertion * found_.size();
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
    std::size_t steps_ = 0;
    std::size_t allowed_steps_ = std::size_t{1} << 24;
};

/// Cuts the sharp corners off a convex polygon, shortest cut first. A corner along a side becomes sharp when
/// its neighbour goes, so no triangle has all three corners on one side.
class ConvexClipper {
public:
    ConvexClipper(std::span<const V3f> positions, std::span<const std::uint32_t> vertices) {
        const auto count = static_cast<std::uint32_t>(vertices.size());
        ring_.reserve(count);
        for (std::uint32_t i = 0; i < count; ++i) {
            const V3d point = V3d(positions[vertices[i]]) - V3d(positions[vertices[0]]);
            normal_ += i == 0 ? V3d(0) : ring_.back().point.cross(point);
            ring_.push_back({point, vertices[i], (i + count - 1) % count, (i + 1) % count});
        }
        normal_.normalize();
        constexpr double least_sharp_sine = 1.0 / 128;
        for (std::uint32_t i = 0; i < count; ++i) {
            const V3d in = ring_[i].point - ring_[ring_[i].previous].point;
            const V3d out = ring_[ring_[i].next].point - ring_[i].point;
            const double turn = in.cross(out).dot(normal_);
            if (turn > (in.dot(out) < 0 ? 0 : least_sharp_sine * in.length() * out.length())) {
                sharpen(i);
            }
        }
    }

    /// Triangles that all face forward tile the outline. Returns false as soon as one does not.
    bool run(std::vector<Triangle>& output) {
        for (std::size_t remaining = ring_.size(); remaining > 2;) {
            if (cuts_.empty()) {
                return false;
            }
            const auto [length, i, previous, next] = cuts_.top();
            cuts_.pop();
            const Corner& a = ring_[previous];
            const Corner& b = ring_[i];
            const Corner& c = ring_[next];
            const bool leaves_a_line = remaining > 3 && sharp_count_ == 3 && a.sharp && c.sharp;
            if (a.next != i || b.previous != previous || b.next != next || leaves_a_line) {
                continue;
            }
            if ((b.point - a.point).cross(c.point - a.point).dot(normal_) <= 0) {
                return false;
            }
            output.push_back({a.vertex, b.vertex, c.vertex});
            ring_[previous].next = next;
            ring_[next].previous = previous;
            --remaining;
            --sharp_count_;
            sharpen(previous);
            sharpen(next);
        }
        return true;
    }

private:
    struct Corner {
        V3d point;
        std::uint32_t vertex = 0;
        std::uint32_t previous = 0;
        std::uint32_t next = 0;
        bool sharp = false;
    };

    /// The squared length of a cut, the corner that it removes, and that corner's neighbours at the time.
    using Cut = std::tuple<double, std::uint32_t, std::uint32_t, std::uint32_t>;

    void sharpen(std::uint32_t i) {
        Corner& corner = ring_[i];
        sharp_count_ += std::exchange(corner.sharp, true) ? 0 : 1;
        cuts_.emplace((ring_[corner.next].point - ring_[corner.previous].point).length2(), i, corner.previous,
                      corner.next);
    }

    std::vector<Corner> ring_;
    V3d normal_{0};
    std::size_t sharp_count_ = 0;
    std::priority_queue<Cut, std::vector<Cut>, std::greater<>> cuts_;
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
    const auto is_usable = [&](std::uint32_t vertex) { return is_within_range(mesh.positions[vertex]); };
    const std::size_t first = mesh.triangles.size();
    if (corners.size() > 3 && std::all_of(corners.begin(), corners.end(), is_usable) &&
        ConvexClipper(mesh.positions, corners).run(mesh.triangles)) {
        mesh.materials.resize(mesh.triangles.size(), material);
    } else {
        mesh.triangles.resize(first);
        add_polygon(mesh, corners, material, report);
    }
}

}  // namespace raykiln::io
