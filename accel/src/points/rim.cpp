#include "points/rim.h"

#include <algorithm>

#include "builder/box.h"
#include "builder/builder.h"
#include "instancing.h"
#include "points/rim_loops.h"
#include "triangle.h"

namespace raykiln::accel {
namespace {

using Whole = Rim::Whole;

void add_whole(const Whole& part, Whole& sum) {
    if (part.is_open) {
        const double weight = sum.weight + part.weight;
        const double share = !sum.is_open ? 1 : weight > 0 ? part.weight / weight : 0;
        sum = {true, weight, vec::plus(sum.centre, vec::times(vec::minus(part.centre, sum.centre), share)),
               vec::plus(sum.area, part.area)};
    }
}

/// As a fan of triangles. It ends with its first corner.
Whole whole_of_loop(std::span<const Vec3> corners) {
    Whole whole;
    for (std::size_t i = 1; i + 2 < corners.size(); ++i) {
        const Triangle p{vec::widen(corners[0]), vec::widen(corners[i]), vec::widen(corners[i + 1])};
        const Vec3d area = vec::times(area_normal(p), 0.5);
        add_whole(
            {true, vec::length(area), vec::times(vec::plus(vec::plus(p[0], p[1]), p[2]), 1.0 / 3), area},
            whole);
    }
    return whole;
}

/// Areas go by the cofactors, but a mirrored face keeps its front.
Whole placed_whole(const PlacedMesh& placed) {
    const Whole& own = rim_of(*placed.mesh).whole;
    const Affine& m = placed.world_from_object;
    const Affine cofactors{vec::cross(m[1], m[2]), vec::cross(m[2], m[0]), vec::cross(m[0], m[1])};
    const double scale = vec::length(cofactors[0]) + vec::length(cofactors[1]) + vec::length(cofactors[2]);
    return {own.is_open, own.weight * scale / 3, vec::map_point(m, own.centre),
            vec::times(vec::map_vector(cofactors, own.area), placed.mirrored ? -1 : 1)};
}

/// Fills in the dipoles at and below a node.
template <class WholeOfLeaf>
Whole sum_up(Rim& rim, Ref ref, const WholeOfLeaf& whole_of_leaf) {
    if (kind_of(ref) == Kind::instance) {
        return whole_of_leaf(block_of(ref));
    }
    const Tree& tree = rim.tree;
    const Node& node = tree.blocks[block_of(ref)].node;
    Dipoles& dipoles = rim.dipoles[block_of(ref) - block_of(tree.root)];
    dipoles.radius.fill(-1);
    Whole sum;
    for (std::size_t child = 0; child < node_width; ++child) {
        const Whole part = node.has_child(child) ? sum_up(rim, node.children[child], whole_of_leaf) : Whole{};
        if (!part.is_open) {
            continue;
        }
        Vec3d reach;
        for (std::size_t k = 0; k < 3; ++k) {
            const double centre = part.centre[k] - tree.centre[k];
            reach[k] = std::max(centre - node.lower(k, child), node.upper(k, child) - centre);
            dipoles.centre[k][child] = static_cast<float>(centre);
            dipoles.area[k][child] = static_cast<float>(part.area[k] / tree.radius / tree.radius);
        }
        dipoles.weight[child] = static_cast<float>(part.weight / tree.radius / tree.radius);
        dipoles.radius[child] = static_cast<float>(vec::length(reach));
        add_whole(part, sum);
    }
    return sum;
}

Vec3 middle_of(const MeshView& mesh) {
    builder::Box bounds;
    for (std::size_t i = 0; i < mesh.positions.size(); i += 3) {
        if (const Vec3 position{mesh.positions[i], mesh.positions[i + 1], mesh.positions[i + 2]};
            is_finite(position)) {
            bounds.extend(builder::to_float4(position));
        }
    }
    const builder::Float4 middle = bounds.centroid() / 2;
    return {middle[0], middle[1], middle[2]};
}

Rim rim_of_mesh(const MeshView& mesh) {
    const Loops loops = find_rim_loops(mesh);
    const auto loop = [&](std::size_t i) {
        return std::span(loops.corners).subspan(loops.starts[i], loops.starts[i + 1] - loops.starts[i]);
    };
    std::vector<Box3d> boxes(loops.size());
    Rim rim;
    for (std::size_t k = 0; k < 3; ++k) {
        const auto along = [k](const Vec3& corner) { return corner[k]; };
        for (std::size_t i = 0; i < loops.size(); ++i) {
            const auto [lower, upper] = std::ranges::minmax(loop(i), {}, along);
            boxes[i].lower[k] = lower[k];
            boxes[i].upper[k] = upper[k];
        }
        rim.corners[k].resize(loops.corners.size() + longest_loop);
        std::ranges::transform(loops.corners, rim.corners[k].begin(), along);
    }
    rim.starts = loops.starts;
    rim.middle = middle_of(mesh);
    rim.tree = build_instance_tree(boxes);
    rim.dipoles.resize(rim.tree.nodes);
    rim.whole = sum_up(rim, rim.tree.root, [&](std::size_t i) { return whole_of_loop(loop(i)); });
    return rim;
}

Rim rim_of_instances(const Geometry& top) {
    Rim rim;
    rim.middle = top.middle;
    std::vector<Box3d> boxes;
    for (std::uint32_t i = 0; i < top.instance_count; ++i) {
        if (const PlacedMesh& placed = top.instance(i);
            placed.mask != 0 && rim_of(*placed.mesh).whole.is_open) {
            rim.instances.push_back(i);
            boxes.push_back(placed_bounds(rim_of(*placed.mesh).tree, placed.world_from_object));
        }
    }
    rim.tree = build_instance_tree(boxes);
    rim.dipoles.resize(rim.tree.nodes);
    rim.whole = sum_up(rim, rim.tree.root,
                       [&](std::size_t i) { return placed_whole(top.instance(rim.instances[i])); });
    return rim;
}

}  // namespace

const Rim& rim_of(const Geometry& geometry) {
    return geometry.rim.get(
        [&] { return geometry.instanced ? rim_of_instances(geometry) : rim_of_mesh(geometry.mesh); });
}

}  // namespace raykiln::accel
