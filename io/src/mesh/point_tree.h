#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "raykiln/scene/vectors.h"

namespace raykiln::io {

using Imath::V2d;

/// Positive when `c` is to the left of the line from `a` to `b`. For points that came from floats of similar
/// magnitude nothing is rounded before the subtraction, so the sign is exact.
[[nodiscard]] inline double turn(const V2d& a, const V2d& b, const V2d& c) { return (b - a).cross(c - a); }

/// A k-d tree over numbered points in a plane, which finds those in a triangle.
class PointTree {
public:
    struct Point {
        V2d position;
        std::uint32_t id = 0;
    };
    /// Counter-clockwise.
    using Corners = std::array<V2d, 3>;

    PointTree() = default;
    explicit PointTree(std::vector<Point> points) : nodes_(points.size()) { build(points, 0); }

    /// Whether `accept` holds for the id of a point in the triangle or on its edge, but not at a corner.
    template <class Accept>
    [[nodiscard]] bool any_in(const Corners& triangle, Accept accept) const {
        Imath::Box2d bounds;
        for (const V2d& corner : triangle) {
            bounds.extendBy(corner);
        }
        return search(nodes_, triangle, bounds, accept);
    }

private:
    /// The middle node of a range is the root of that range.
    struct Node {
        Point point;
        Imath::Box2d subtree_bounds;
    };

    void build(std::span<Point> points, std::size_t first) {
        if (points.empty()) {
            return;
        }
        Imath::Box2d bounds;
        for (const Point& point : points) {
            bounds.extendBy(point.position);
        }
        const std::size_t middle = points.size() / 2;
        const int axis = static_cast<int>(bounds.majorAxis());
        std::nth_element(
            points.data(), points.data() + middle, points.data() + points.size(),
            [axis](const Point& a, const Point& b) { return a.position[axis] < b.position[axis]; });
        nodes_[first + middle] = {points[middle], bounds};
        build(points.first(middle), first);
        build(points.subspan(middle + 1), first + middle + 1);
    }

    /// Exact for a box that is one point.
    static bool may_meet(const Imath::Box2d& box, const Corners& triangle) {
        if (box.min == box.max && std::find(triangle.begin(), triangle.end(), box.min) != triangle.end()) {
            return false;
        }
        for (std::size_t i = 0; i < 3; ++i) {
            const V2d& a = triangle[i];
            const V2d& b = triangle[(i + 1) % 3];
            const V2d innermost{b.y > a.y ? box.min.x : box.max.x, b.x > a.x ? box.max.y : box.min.y};
            if (turn(a, b, innermost) < 0) {
                return false;
            }
        }
        return true;
    }

    template <class Accept>
    static bool search(std::span<const Node> nodes, const Corners& triangle, const Imath::Box2d& bounds,
                       Accept& accept) {
        if (nodes.empty()) {
            return false;
        }
        const std::size_t middle = nodes.size() / 2;
        const Node& node = nodes[middle];
        if (!bounds.intersects(node.subtree_bounds) || !may_meet(node.subtree_bounds, triangle)) {
            return false;
        }
        return (may_meet(Imath::Box2d(node.point.position), triangle) && accept(node.point.id)) ||
               search(nodes.first(middle), triangle, bounds, accept) ||
               search(nodes.subspan(middle + 1), triangle, bounds, accept);
    }

    std::vector<Node> nodes_;
};

}  // namespace raykiln::io
