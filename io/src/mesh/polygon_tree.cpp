#include "mesh/polygon_tree.h"

#include <fmt/format.h>

#include <algorithm>

#include "raykiln/scene/internal/limits.h"

namespace raykiln::io {

std::optional<BspPlane> plane_of_polygon(const PolygonCorners& corners) {
    if (corners.size() < 3 || !std::all_of(corners.begin(), corners.end(), is_within_range<float>)) {
        return std::nullopt;
    }
    // Newell's method: any three corners may be in line.
    const V3d origin(corners[0]);
    V3d normal(0);
    V3d sum(origin);
    for (std::size_t i = 1; i < corners.size(); ++i) {
        normal += (V3d(corners[i - 1]) - origin).cross(V3d(corners[i]) - origin);
        sum += V3d(corners[i]);
    }
    if (normal == V3d(0)) {
        return std::nullopt;
    }
    const V3f unit(normal.normalized());
    return BspPlane{unit, static_cast<float>(V3d(unit).dot(sum) / static_cast<double>(corners.size()))};
}

void check_tree_links(std::span<const NodeLinks> nodes, std::size_t root, int first_number,
                      const Report& report) {
    const auto end_number = static_cast<std::int64_t>(nodes.size()) + first_number;
    std::vector<bool> reached(nodes.size());
    reached[root] = true;
    // No recursion: a convex model makes one long chain.
    for (std::vector<std::size_t> pending{root}; !pending.empty();) {
        const NodeLinks& node = nodes[pending.back()];
        pending.pop_back();
        for (const std::int64_t link : node.links) {
            if (link < first_number - 1 || link >= end_number) {
                report.fail_on_line(node.line,
                                    fmt::format("the link {} is out of range: the nodes are {} to {}", link,
                                                first_number, end_number - 1));
            }
            if (link >= first_number) {
                const auto child = static_cast<std::size_t>(link - first_number);
                if (reached[child]) {
                    report.fail_on_line(
                        node.line,
                        fmt::format("node {} is reached twice: the tree has a cycle or a shared branch",
                                    link));
                }
                reached[child] = true;
                pending.push_back(child);
            }
        }
    }
    if (const auto lost = std::find(reached.begin(), reached.end(), false); lost != reached.end()) {
        const auto index = lost - reached.begin();
        report.fail_on_line(nodes[static_cast<std::size_t>(index)].line,
                            fmt::format("no link leads from the root to node {}", index + first_number));
    }
}

std::shared_ptr<const BspWorld> world_of_polygon_tree(std::span<const PolygonNode> nodes, std::uint32_t root,
                                                      std::span<const PolygonCorners> polygons) {
    const auto count = [](const auto& list) { return static_cast<std::uint32_t>(list.size()); };
    BspWorld world{.leaves = {BspLeaf{}}};
    BspModel model{.root = static_cast<std::int32_t>(root)};
    for (const PolygonNode& source : nodes) {
        BspNode node{.plane = count(world.planes), .faces = {count(world.faces), 0}};
        world.planes.push_back(source.plane);
        for (const std::uint32_t polygon : source.polygons) {
            const PolygonCorners& corners = polygons[polygon];
            if (const std::optional<BspPlane> own = plane_of_polygon(corners)) {
                world.faces.push_back({.plane = node.plane,
                                       .flipped = own->normal.dot(source.plane.normal) < 0,
                                       .corners = {count(world.corners), count(corners)}});
                world.corners.insert(world.corners.end(), corners.begin(), corners.end());
                ++node.faces.count;
            }
        }
        for (std::size_t side = 0; side < 2; ++side) {
            if (source.children[side] != bsp_none) {
                node.children[side] = static_cast<std::int32_t>(source.children[side]);
            } else if (side == 0 || source.polygons.empty()) {
                node.children[side] = ~static_cast<std::int32_t>(++world.world_leaves);
                world.leaves.push_back({.contents = BspContents::empty});
            }
        }
        world.nodes.push_back(node);
    }
    for (const V3f& corner : world.corners) {
        model.bounds.extendBy(corner);
    }
    model.faces = {0, count(world.faces)};
    world.models.push_back(model);
    return std::make_shared<const BspWorld>(std::move(world));
}

}  // namespace raykiln::io
