#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <numbers>

#include "accel/build_meshes.h"
#include "build/builder.h"
#include "support/catch.h"

namespace raykiln::accel::build_test {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();

/// Walks a tree, checks each node against the documented layout, and notes where each primitive is found.
struct Survey {
    /// For each face or instance: what all the boxes on the way to one of its leaves have in common.
    std::vector<std::vector<InstanceBounds>> regions;
    std::size_t nodes = 0;
    std::size_t leaves = 0;
    std::size_t depth = 0;
    std::size_t stack_size = 1;
    std::size_t bad_orders = 0;

    Survey(const Tree& tree, std::size_t primitives) : regions(primitives) {
        visit(tree, tree.root, {{-endless, -endless, -endless}, {endless, endless, endless}}, 1, 0);
        CHECK(bad_orders == 0);
        CHECK(nodes == tree.nodes);
        CHECK(leaves == tree.leaves);
        CHECK(depth == tree.depth);
        CHECK(stack_size == tree.stack_size);
        CHECK(stack_size <= 400);
        CHECK(std::isfinite(tree.sah_cost));
    }

    static bool is_used(const Node& node, std::size_t child) {
        return node.bounds[0][child] <= node.bounds[1][child];
    }

    void check_orders(const Node& node) {
        for (std::uint32_t octant = 0; octant < 8; ++octant) {
            std::uint32_t seen = 0;
            bool any_used = false;
            for (const std::uint32_t word : node.order) {
                const std::uint32_t child = word >> (4 * octant) & 15;
                seen |= 1U << child;
                bad_orders += any_used && !is_used(node, child % 8) ? 1 : 0;
                any_used = any_used || is_used(node, child % 8);
            }
            bad_orders += seen != 0xFF ? 1 : 0;
        }
    }

    void visit(const Tree& tree, Ref ref, const InstanceBounds& region, std::size_t level,
               std::size_t waiting) {
        if (kind_of(ref) != Kind::node) {
            note_leaf(tree, ref, region);
            stack_size = std::max(stack_size, waiting + 1);
            return;
        }
        ++nodes;
        depth = std::max(depth, level);
        const Node& node = tree.blocks[block_of(ref)].node;
        check_orders(node);
        const auto used = std::ranges::count_if(node.bounds[0], [](float x) { return x != endless; });
        for (std::size_t child = 0; child < node_width; ++child) {
            InstanceBounds inner{};
            for (std::size_t axis = 0; axis < 3; ++axis) {
                inner.lower[axis] = std::max<double>(region.lower[axis], node.bounds[2 * axis][child]);
                inner.upper[axis] = std::min<double>(region.upper[axis], node.bounds[2 * axis + 1][child]);
            }
            if (is_used(node, child)) {
                visit(tree, node.children[child], inner, level + 1, waiting + used - 1);
            }
        }
    }

    void note_leaf(const Tree& tree, Ref ref, const InstanceBounds& region) {
        ++leaves;
        if (kind_of(ref) == Kind::instance) {
            regions.at(block_of(ref)).push_back(region);
            return;
        }
        for (std::size_t i = 0; i < leaf_width; ++i) {
            if (const std::uint32_t face = tree.faces[leaf_width * block_of(ref) + i]; face != no_id) {
                regions.at(face).push_back(region);
            }
        }
    }

    /// Whether a point, relative to the tree's centre, is reached by way of the primitive.
    [[nodiscard]] bool covers(std::size_t primitive, const Vec3d& p) const {
        return std::ranges::any_of(regions[primitive], [&](const InstanceBounds& r) {
            return r.lower[0] < p[0] && p[0] < r.upper[0] && r.lower[1] < p[1] && p[1] < r.upper[1] &&
                   r.lower[2] < p[2] && p[2] < r.upper[2];
        });
    }
};

Vec3d point_on(const MeshView& mesh, std::size_t face, double u, double v, const Vec3& centre) {
    Vec3d point{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto corner = [&](std::size_t i) { return double{mesh.corner(face, i)[axis]} - centre[axis]; };
        point[axis] = (1 - u - v) * corner(0) + u * corner(1) + v * corner(2);
    }
    return point;
}

/// Builds a mesh whose faces can all be hit, and checks that a grid of points on each lies in its leaves.
Tree build_checked(const Soup& soup, BuildQuality quality) {
    const MeshView mesh = soup.view();
    validate(mesh);
    Tree tree = build_mesh_tree(mesh, quality);
    CHECK(tree.primitives == mesh.face_count());
    CHECK(tree.blocks.size() == tree.nodes + tree.leaves);
    const Survey survey(tree, mesh.face_count());
    std::size_t uncovered = 0;
    for (std::size_t face = 0; face < mesh.face_count(); ++face) {
        const int steps = survey.regions[face].size() > 1 ? 16 : 1;
        for (int i = 0; i <= steps; ++i) {
            for (int j = 0; i + j <= steps; ++j) {
                uncovered +=
                    survey.covers(face, point_on(mesh, face, 1.0 * i / steps, 1.0 * j / steps, tree.centre))
                        ? 0
                        : 1;
            }
        }
    }
    CHECK(uncovered == 0);
    return tree;
}

}  // namespace

TEST_CASE("Every face is covered by the boxes of its leaves", "[build]") {
    const auto quality = GENERATE(BuildQuality::fast, BuildQuality::high);
    const std::size_t count = GENERATE(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 32, 33, 65, 1000, 20000);
    CAPTURE(quality, count);
    build_checked(mixed_soup(count), quality);
}

}  // namespace raykiln::accel::build_test
