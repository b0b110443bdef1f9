#include "statistics.h"

#include <algorithm>

#include "vec3d.h"

namespace raykiln::accel {
namespace {

template <class T>
std::size_t bytes_of(const std::vector<T>& values) {
    return values.size() * sizeof(T);
}

/// The statistics of one level.
Statistics own_statistics(const Geometry& geometry) {
    const Tree& tree = geometry.tree;
    return {.triangles = geometry.instanced ? 0 : tree.primitives,
            .instances = geometry.instance_count,
            .nodes = tree.nodes,
            .leaves = geometry.instanced ? 0 : tree.leaves,
            .depth = tree.depth,
            .sah_cost = tree.sah_cost,
            .bytes = sizeof(Geometry) + tree.blocks.bytes() + tree.faces.bytes() + tree.frames.bytes() +
                     geometry.masks.bytes() + bytes_of(geometry.positions) + bytes_of(geometry.indices) +
                     bytes_of(geometry.visibility) + bytes_of(geometry.meshes)};
}

/// Half the surface area of the bounds of a tree that is not empty, after a transform.
double root_area(const Tree& tree, const Affine& m = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}) {
    const auto& rows = tree.blocks[block_of(tree.root)].node.bounds;
    const auto side = [&](std::size_t axis) {
        return vec::times(m[axis],
                          -double{std::ranges::min(rows[2 * axis + 1])} - std::ranges::min(rows[2 * axis]));
    };
    double area = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Vec3d normal = vec::cross(side(axis), side((axis + 1) % 3));
        area += vec::length(normal);
    }
    return area;
}

/// Each mesh's own cost, times the chance that a line through the whole meets its placed bounds.
double sah_cost_of_placed_meshes(const Geometry& top) {
    double cost = 0;
    for (std::size_t i = 0; i < top.instance_count; ++i) {
        const PlacedMesh& placed = top.instance(i);
        if (const Tree& tree = placed.mesh->tree; tree.primitives > 0 && placed.mask != 0) {
            cost += tree.sah_cost * root_area(tree, placed.world_from_object);
        }
    }
    return cost > 0 ? cost / root_area(top.tree) : 0;
}

}  // namespace

Statistics statistics_of(const Geometry& geometry) {
    Statistics total = own_statistics(geometry);
    for (const auto& mesh : geometry.meshes) {
        const Statistics part = own_statistics(*mesh);
        total.triangles += part.triangles;
        total.nodes += part.nodes;
        total.leaves += part.leaves;
        total.depth = std::max(total.depth, geometry.tree.depth + part.depth);
        total.bytes += part.bytes;
    }
    total.sah_cost += sah_cost_of_placed_meshes(geometry);
    return total;
}

}  // namespace raykiln::accel
