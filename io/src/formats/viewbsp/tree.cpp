#include "formats/viewbsp/tree.h"

#include <fmt/format.h>

#include <algorithm>

#include "raykiln/scene/internal/limits.h"

namespace raykiln::io::viewbsp {
namespace {

void check_nodes(const Document& document, Report& report) {
    std::vector<NodeLinks> links;
    std::vector<bool> has_node(document.polygons.size());
    for (const TreeNode& node : document.tree) {
        links.push_back({node.line, {node.front_list, node.back_list, node.front_tree, node.back_tree}});
        if (node.polygon < 0 || node.polygon > std::ssize(has_node)) {
            report.fail_on_line(node.line, fmt::format("polygon {} is out of range: the file has {}",
                                                       node.polygon, has_node.size()));
        }
        if (node.polygon == 0 && !node.plane) {
            report.fail_on_line(node.line, "the node has neither a polygon nor a plane");
        }
        if (node.polygon > 0) {
            const auto polygon = static_cast<std::size_t>(node.polygon - 1);
            if (has_node[polygon]) {
                report.fail_on_line(node.line, fmt::format("polygon {} is in two nodes", node.polygon));
            }
            has_node[polygon] = true;
        }
    }
    check_tree_links(links, 0, 1, report);
    report.warn("a polygon is in no node of the tree",
                static_cast<std::size_t>(std::count(has_node.begin(), has_node.end(), false)));
}

/// The polygons of a node and of the chains that hang from it.
std::vector<std::uint32_t> coplanar_polygons(const Document& document, const TreeNode& head,
                                             const Report& report) {
    std::vector<std::uint32_t> polygons;
    for (std::vector<const TreeNode*> pending{&head}; !pending.empty();) {
        const TreeNode& node = *pending.back();
        pending.pop_back();
        if (&node != &head && (node.front_tree != 0 || node.back_tree != 0)) {
            report.fail_on_line(node.line, "a node in a list of coplanar polygons has a subtree");
        }
        if (node.polygon > 0) {
            polygons.push_back(static_cast<std::uint32_t>(node.polygon - 1));
        }
        for (const std::int64_t link : {node.back_list, node.front_list}) {
            if (link > 0) {
                pending.push_back(&document.tree[static_cast<std::size_t>(link - 1)]);
            }
        }
    }
    return polygons;
}

std::optional<BspPlane> placed_plane(const Document& document, const Imath::V4d& plane) {
    const V3d normal(plane.x, plane.y, plane.z);
    const V3d placed_normal = document.exchanged(normal / document.scale);
    const double length = placed_normal.length();
    const double distance = (plane.w - normal.dot(document.origin)) / length;
    if (!std::isfinite(length) || !(std::abs(distance) <= 2 * max_coordinate)) {
        return std::nullopt;
    }
    return BspPlane{V3f(placed_normal / length), static_cast<float>(distance)};
}

/// A stored plane is the last resort, because the compiler does not place it with the vertices.
std::optional<BspPlane> dividing_plane(const Document& document, const TreeNode& node,
                                       std::span<const PolygonCorners> polygons) {
    const auto axis = [&](int i) {
        V3d direction(0);
        direction[i] = std::copysign(1.0, document.scale[i]);
        return document.exchanged(direction);
    };
    if (node.polygon > 0) {
        if (const auto plane = plane_of_polygon(polygons[static_cast<std::size_t>(node.polygon - 1)])) {
            // A mirror turns a polygon over, but its subtrees stay on their sides.
            const bool is_mirrored = axis(0).cross(axis(1)).dot(axis(2)) < 0;
            return is_mirrored ? BspPlane{-plane->normal, -plane->distance} : plane;
        }
    }
    return node.plane ? placed_plane(document, *node.plane) : std::nullopt;
}

}  // namespace

std::shared_ptr<const BspWorld> read_tree(const Document& document, std::span<const PolygonCorners> polygons,
                                          Report& report) {
    if (document.tree.empty()) {
        return nullptr;
    }
    check_nodes(document, report);
    std::vector<const TreeNode*> heads{document.tree.data()};
    std::vector<PolygonNode> nodes;
    while (nodes.size() < heads.size()) {
        const TreeNode& head = *heads[nodes.size()];
        const std::optional<BspPlane> plane = dividing_plane(document, head, polygons);
        if (!plane) {
            report.warn_on_line(
                head.line,
                "a node's polygon has no area and gives no plane, so queries of the tree may be wrong");
        }
        PolygonNode node{plane.value_or(BspPlane{}), coplanar_polygons(document, head, report)};
        for (std::size_t side = 0; side < 2; ++side) {
            if (const std::int64_t link = side == 0 ? head.front_tree : head.back_tree; link > 0) {
                node.children[side] = static_cast<std::uint32_t>(heads.size());
                heads.push_back(&document.tree[static_cast<std::size_t>(link - 1)]);
            }
        }
        nodes.push_back(std::move(node));
    }
    return world_of_polygon_tree(nodes, 0, polygons);
}

}  // namespace raykiln::io::viewbsp
