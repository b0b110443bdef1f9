#include "raykiln/scene/bsp.h"

#include <algorithm>
#include <unordered_set>

namespace raykiln {
namespace {

/// In double precision, where the products are exact.
double height_above(const BspPlane& plane, const V3f& point) {
    return V3d(plane.normal).dot(V3d(point)) - plane.distance;
}

/// The negative link that `point` arrives at.
template <class Node>
std::int32_t descend(const BspWorld& world, const std::vector<Node>& nodes, std::int32_t link,
                     const V3f& point) {
    while (link >= 0) {
        const Node& node = nodes[link];
        link = node.children[height_above(world.planes[node.plane], point) >= 0 ? 0 : 1];
    }
    return link;
}

bool may_touch(const Box3f& bounds, const Box3f& box) { return bounds.isEmpty() || bounds.intersects(box); }

/// The corner of `box` that lies furthest along `direction`.
V3f furthest_corner(const Box3f& box, const V3f& direction) {
    V3f corner;
    for (int i = 0; i < 3; ++i) {
        // A zero leaves out the side of an infinite box, whose product with it would not be a number.
        corner[i] = direction[i] == 0 ? 0 : (direction[i] > 0 ? box.max : box.min)[i];
    }
    return corner;
}

/// One bit for each world leaf, and some to spare.
std::vector<std::uint8_t> visibility_row(const BspWorld& world, std::uint32_t from) {
    std::size_t in = world.leaves.at(from).visibility;
    const bool has_row = from != 0 && in != bsp_none;
    std::vector<std::uint8_t> row((std::size_t{world.world_leaves} + 7) / 8, has_row ? 0 : 0xFF);
    if (!has_row) {
        return row;
    }
    const std::vector<std::uint8_t>& coded = world.visibility;
    for (std::size_t out = 0; out < row.size() && in < coded.size(); ++in) {
        if (coded[in] != 0) {
            row[out++] = coded[in];
        } else if (++in < coded.size()) {
            out += coded[in];
        }
    }
    if (from <= world.world_leaves) {
        row[(from - 1) / 8] |= 1U << ((from - 1) % 8);
    }
    return row;
}

bool row_has(const std::vector<std::uint8_t>& row, std::uint32_t leaf) {
    return (row[(leaf - 1) / 8] >> ((leaf - 1) % 8) & 1U) != 0;
}

}  // namespace

const BspPlane& plane_at(const BspWorld& world, std::uint32_t index) { return world.planes.at(index); }

std::uint32_t leaf_at(const BspWorld& world, const V3f& point, std::uint32_t model) {
    return ~descend(world, world.nodes, world.models.at(model).root, point);
}

BspContents contents_at(const BspWorld& world, const V3f& point, std::uint32_t model) {
    return world.leaves[leaf_at(world, point, model)].contents;
}

BspContents hull_contents_at(const BspWorld& world, std::uint32_t hull, const V3f& point,
                             std::uint32_t model) {
    if (hull == 0) {
        return contents_at(world, point, model);
    }
    const std::int32_t root = world.models.at(model).hull_roots.at(hull - 1);
    return BspContents{descend(world, world.hull_nodes, root, point)};
}

std::vector<std::uint32_t> leaves_touching(const BspWorld& world, const Box3f& box, std::uint32_t model) {
    std::vector<std::int32_t> pending{world.models.at(model).root};
    std::unordered_set<std::int32_t> met{~0};  // Links may share their target.
    std::vector<std::uint32_t> leaves;
    while (!pending.empty() && !box.isEmpty()) {
        const std::int32_t link = pending.back();
        pending.pop_back();
        if (!met.insert(link).second ||
            !may_touch(link < 0 ? world.leaves[~link].bounds : world.nodes[link].bounds, box)) {
            continue;
        }
        if (link < 0) {
            leaves.push_back(~link);
            continue;
        }
        const BspNode& node = world.nodes[link];
        const BspPlane& plane = world.planes[node.plane];
        if (height_above(plane, furthest_corner(box, plane.normal)) >= 0) {
            pending.push_back(node.children[0]);
        }
        if (height_above(plane, furthest_corner(box, -plane.normal)) <= 0) {
            pending.push_back(node.children[1]);
        }
    }
    std::sort(leaves.begin(), leaves.end());
    return leaves;
}

bool leaf_sees(const BspWorld& world, std::uint32_t from, std::uint32_t to) {
    static_cast<void>(world.leaves.at(to));
    const std::vector<std::uint8_t> row = visibility_row(world, from);
    return to >= 1 && to <= world.world_leaves && row_has(row, to);
}

std::vector<std::uint32_t> visible_leaves(const BspWorld& world, std::uint32_t from) {
    const std::vector<std::uint8_t> row = visibility_row(world, from);
    std::vector<std::uint32_t> leaves;
    for (std::uint32_t leaf = 1; leaf <= world.world_leaves; ++leaf) {
        if (row_has(row, leaf)) {
            leaves.push_back(leaf);
        }
    }
    return leaves;
}

}  // namespace raykiln
