#include "instancing.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <unordered_set>

#include "builder/builder.h"
#include "vec3d.h"

namespace raykiln::accel {
namespace {

/// Leaves the other half of the block numbers to the nodes above them.
constexpr std::size_t max_placements = max_blocks / 2;

/// Nesting multiplies, so a few hundred bytes of arguments could ask for any amount of time and memory. A
/// caller who needs more can list the placements.
constexpr std::size_t max_nested_placements = std::size_t{1} << 20;

/// Keeps a transformed ray's direction, and the squares that the kernels take of it, well inside float range.
constexpr double max_scale = 0x1p31;

[[noreturn]] void refuse_instance(std::size_t index, const std::string& cause) {
    throw std::invalid_argument("instance " + std::to_string(index) + ": " + cause);
}

Affine to_columns(const Transform& rows) {
    Affine columns;
    for (std::size_t c = 0; c < columns.size(); ++c) {
        columns[c] = {rows[0][c], rows[1][c], rows[2][c]};
    }
    return columns;
}

Affine compose(const Affine& outer, const Affine& inner) {
    return {vec::map_vector(outer, inner[0]), vec::map_vector(outer, inner[1]),
            vec::map_vector(outer, inner[2]), vec::map_point(outer, inner[3])};
}

/// The lengths of the columns, less what a shear can take from them. They are exact where a rotation follows
/// a scaling.
Vec3 find_axis_scales(const PlacedMesh& placed) {
    const Affine& m = placed.world_from_object;
    const Vec3d lengths{vec::length(m[0]), vec::length(m[1]), vec::length(m[2])};
    Affine rest = placed.tree_from_world;
    for (Vec3d& column : rest) {
        column = {column[0] * lengths[0], column[1] * lengths[1], column[2] * lengths[2]};
    }
    return vec::narrow(vec::times(lengths, 1 / vec::most_scale(rest)));
}

PlacedMesh place(const Geometry& mesh, const Affine& m, std::uint32_t mask, std::size_t index) {
    const double determinant = vec::dot(m[0], vec::cross(m[1], m[2]));
    PlacedMesh placed{{}, m, &mesh, {}, mask, determinant < 0};
    for (std::size_t row = 0; row < 3; ++row) {
        const Vec3d inverse = vec::times(vec::cross(m[(row + 1) % 3], m[(row + 2) % 3]), 1 / determinant);
        for (std::size_t column = 0; column < 3; ++column) {
            // Written so that a NaN fails.
            if (!(std::abs(m[column][row]) <= max_scale && std::abs(inverse[column]) <= max_scale &&
                  std::isfinite(m[3][row]))) {
                refuse_instance(index, "the transform is singular, not finite, or scales by more than 2^30");
            }
            placed.tree_from_world[column][row] = inverse[column];
        }
        placed.tree_from_world[3][row] = -vec::dot(inverse, m[3]) - mesh.tree.centre[row];
    }
    placed.axis_scales = find_axis_scales(placed);
    return placed;
}

constexpr Box3d no_bounds{{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};

void extend_by_placed(Box3d& bounds, const Affine& m, const Vec3d& middle, const Vec3d& half_size) {
    const Vec3d placed = vec::map_point(m, middle);
    const Vec3d reach =
        vec::map_vector({vec::absolute(m[0]), vec::absolute(m[1]), vec::absolute(m[2])}, half_size);
    for (std::size_t k = 0; k < 3; ++k) {
        bounds.lower[k] = std::min(bounds.lower[k], placed[k] - reach[k]);
        bounds.upper[k] = std::max(bounds.upper[k], placed[k] + reach[k]);
    }
}

Box3d world_bounds(const PlacedMesh& placed, std::size_t index) {
    const Box3d bounds =
        placed.mask != 0 ? placed_bounds(placed.mesh->tree, placed.world_from_object) : no_bounds;
    // The children's padding allows a little past the limit itself.
    if (std::max(-std::ranges::min(bounds.lower), std::ranges::max(bounds.upper)) > 1.001 * max_coordinate) {
        refuse_instance(index, "it reaches past the largest coordinate, 2^60");
    }
    return bounds;
}

void enclose_in_cube(Geometry& top) {
    Box3d bounds = no_bounds;
    for (std::size_t i = 0; i < top.instance_count; ++i) {
        if (const PlacedMesh& placed = top.instance(i); placed.mesh->tree.primitives > 0) {
            const double reach = placed.mesh->reach;
            extend_by_placed(bounds, placed.world_from_object, vec::widen(placed.mesh->middle),
                             {reach, reach, reach});
        }
    }
    if (bounds.lower[0] <= bounds.upper[0]) {
        top.middle = vec::narrow(vec::times(vec::plus(bounds.lower, bounds.upper), 0.5));
        const Vec3d middle = vec::widen(top.middle);
        top.reach = static_cast<float>(std::max(std::ranges::max(vec::minus(bounds.upper, middle)),
                                                std::ranges::max(vec::minus(middle, bounds.lower))));
    }
}

void require_at_most(std::size_t limit, std::size_t placements, const std::string& placed_by) {
    if (placements > limit) {
        throw std::invalid_argument("the " + placed_by + " place " + std::to_string(placements) +
                                    " meshes; the limit is " + std::to_string(limit));
    }
}

std::size_t count_placements(std::span<const GeometryInstance> instances) {
    std::size_t direct = 0;
    std::size_t nested = 0;
    for (const GeometryInstance& item : instances) {
        const Geometry& geometry = **item.geometry;
        direct += geometry.instanced ? 0 : 1;
        nested += geometry.instance_count;
    }
    require_at_most(max_nested_placements, nested, "nested instances");
    require_at_most(max_placements, direct + nested, "instances");
    return direct + nested;
}

/// Calls `visit(placed mesh, index of its instance)` in the order of the placements' numbers.
template <class Visit>
void for_each_placement(std::span<const GeometryInstance> instances, const Visit& visit) {
    for (std::size_t i = 0; i < instances.size(); ++i) {
        const Geometry& geometry = **instances[i].geometry;
        const Affine outer = to_columns(instances[i].instance->parent_from_object);
        const std::uint32_t mask = instances[i].instance->mask;
        if (!geometry.instanced) {
            visit(place(geometry, outer, mask, i), i);
        }
        for (std::size_t k = 0; k < geometry.instance_count; ++k) {
            const PlacedMesh& inner = geometry.instance(k);
            visit(place(*inner.mesh, compose(outer, inner.world_from_object), mask & inner.mask, i), i);
        }
    }
}

std::vector<std::shared_ptr<const Geometry>> distinct_meshes(std::span<const GeometryInstance> instances) {
    std::vector<std::shared_ptr<const Geometry>> meshes;
    std::unordered_set<const Geometry*> seen;
    for (const GeometryInstance& item : instances) {
        const Geometry& geometry = **item.geometry;
        for (const auto& mesh :
             geometry.instanced ? std::span(geometry.meshes) : std::span(item.geometry, 1)) {
            if (seen.insert(mesh.get()).second) {
                meshes.push_back(mesh);
            }
        }
    }
    return meshes;
}

}  // namespace

Box3d placed_bounds(const Tree& tree, const Affine& transform) {
    Box3d bounds = no_bounds;
    const Node& root = tree.blocks[block_of(tree.root)].node;
    for (std::size_t child = 0; child < node_width; ++child) {
        const Vec3d lower{root.lower(0, child), root.lower(1, child), root.lower(2, child)};
        const Vec3d upper{root.upper(0, child), root.upper(1, child), root.upper(2, child)};
        if (root.has_child(child)) {
            extend_by_placed(bounds, transform,
                             vec::plus(vec::times(vec::plus(lower, upper), 0.5), vec::widen(tree.centre)),
                             vec::times(vec::minus(upper, lower), 0.5));
        }
    }
    return bounds;
}

std::shared_ptr<const Geometry> place_instances(std::span<const GeometryInstance> instances) {
    const auto geometry = std::make_shared<Geometry>();
    Geometry& top = *geometry;
    top.instanced = true;
    top.instance_count = count_placements(instances);
    top.meshes = distinct_meshes(instances);

    std::vector<Box3d> bounds;
    bounds.reserve(top.instance_count);
    for_each_placement(instances, [&](const PlacedMesh& placed, std::size_t i) {
        bounds.push_back(world_bounds(placed, i));
    });
    top.tree = build_instance_tree(bounds);

    // Placing twice costs less than keeping a second copy of every placement.
    Block* block = top.tree.blocks.data();
    for_each_placement(instances,
                       [&](const PlacedMesh& placed, std::size_t) { (block++)->instance = placed; });

    enclose_in_cube(top);
    for (const auto& mesh : top.meshes) {
        top.stack_size = std::max(top.stack_size, mesh->stack_size);
        top.has_masks = top.has_masks || mesh->has_masks;
    }
    top.stack_size += top.tree.stack_size + 1;  // One for the marker between the levels.
    return geometry;
}

}  // namespace raykiln::accel
