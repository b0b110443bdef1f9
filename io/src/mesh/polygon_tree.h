#pragma once

// BSP trees whose nodes are a model's own polygons, as ViewBSP and MindRender store them.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "raykiln/scene/bsp.h"
#include "report.h"

namespace raykiln::io {

/// The corners of a polygon, counter-clockwise as seen from its front.
using PolygonCorners = std::vector<V3f>;

/// None for a polygon without area, or with a corner out of range.
[[nodiscard]] std::optional<BspPlane> plane_of_polygon(const PolygonCorners& corners);

/// A node as a text file spells it.
struct NodeLinks {
    std::size_t line = 0;
    /// In the file's numbering, where the number before that of the first node means none.
    std::vector<std::int64_t> links{};
};

/// Fails, naming the line, unless the links lead from the node at index `root` to each node exactly once.
void check_tree_links(std::span<const NodeLinks> nodes, std::size_t root, int first_number,
                      const Report& report);

struct PolygonNode {
    BspPlane plane{};
    /// Indices of the polygons on the plane.
    std::vector<std::uint32_t> polygons{};
    /// Indices of the nodes in front and behind.
    std::array<std::uint32_t, 2> children{bsp_none, bsp_none};
};

/// Where a branch ends, space is solid behind a polygon, and otherwise empty. The nodes must form a tree.
[[nodiscard]] std::shared_ptr<const BspWorld> world_of_polygon_tree(std::span<const PolygonNode> nodes,
                                                                    std::uint32_t root,
                                                                    std::span<const PolygonCorners> polygons);

}  // namespace raykiln::io
