#include "build/builder.h"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>

#include "build/binary_tree.h"
#include "build/collapse.h"
#include "build/parallel.h"
#include "build/records.h"

namespace raykiln::accel {
namespace build {
namespace {

std::array<std::uint32_t, node_width> octant_orders(const WideChildren& children) {
    std::array<std::uint32_t, node_width> order{};
    for (std::uint32_t octant = 0; octant < 8; ++octant) {
        std::array<float, node_width> distance{};
        distance.fill(infinity);
        for (std::size_t i = 0; i < children.count; ++i) {
            const Float4 c = children.nodes[i]->box.centroid();
            distance[i] =
                (octant & 1 ? -c[0] : c[0]) + (octant & 2 ? -c[1] : c[1]) + (octant & 4 ? -c[2] : c[2]);
        }
        for (std::uint32_t i = 0; i < node_width; ++i) {
            std::size_t rank = 0;
            for (std::size_t j = 0; j < node_width; ++j) {
                rank += (j < i ? distance[j] >= distance[i] : distance[j] > distance[i]) ? 1 : 0;
            }
            order[rank] |= i << (4 * octant);
        }
    }
    return order;
}

/// What the statistics need to know of a subtree.
struct Summary {
    std::size_t depth = 0;
    std::size_t stack_size = 1;
    double area = 0;
};

/// Writes the wide nodes and, through `write_leaf(leaf, number)`, the leaves, both in depth-first order.
template <class WriteLeaf>
class BlockWriter {
public:
    BlockWriter(const BinaryTree& binary, Tree& tree, const WriteLeaf& write_leaf)
        : unscale_(1 / binary.scale),
          floor_(std::max(padding_floor * binary.radius, std::numeric_limits<float>::min())),
          tree_(tree),
          write_leaf_(write_leaf) {}

    /// Writes a node at `block`, and the nodes below it from `next_block` on. Siblings lie side by side.
    Summary write(const WideChildren& children, std::size_t block, std::size_t next_block,
                  std::size_t next_leaf) const {
        const std::span nodes(children.nodes.data(), children.count);
        std::size_t sibling = next_block;
        next_block += std::ranges::count_if(nodes, [](const BinaryNode* child) { return !child->is_leaf(); });

        struct Places {
            std::size_t block, next_block, next_leaf;
        };
        std::array<Places, node_width> places{};
        const std::size_t first_leaf = next_leaf;
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            places[i] = {sibling, next_block, next_leaf};
            next_leaf += nodes[i]->leaves;
            if (!nodes[i]->is_leaf()) {
                ++sibling;
                next_block += wide_node_count(*nodes[i]) - 1;
            }
        }

        Node node = node_without_references(children);
        std::array<Summary, node_width> below{};
        for_each_index(nodes.size(), next_leaf - first_leaf > task_size, [&](std::size_t i) {
            if (nodes[i]->is_leaf()) {
                node.children[i] = write_leaf_(*nodes[i], places[i].next_leaf);
            } else {
                node.children[i] = make_ref(places[i].block, Kind::node);
                below[i] = write(wide_children(*nodes[i]), places[i].block, places[i].next_block,
                                 places[i].next_leaf);
            }
        });
        tree_.blocks[block].node = node;

        Summary summary{.depth = 1};
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            summary.depth = std::max(summary.depth, below[i].depth + 1);
            summary.stack_size = std::max(summary.stack_size, below[i].stack_size + nodes.size() - 1);
            summary.area += below[i].area + nodes[i]->box.area();
        }
        return summary;
    }

private:
    [[nodiscard]] Node node_without_references(const WideChildren& children) const {
        Node node{};
        for (std::size_t i = 0; i < node_width; ++i) {
            const Box box = i < children.count ? padded(children.nodes[i]->box) : Box{};
            for (std::size_t axis = 0; axis < 3; ++axis) {
                node.bounds[2 * axis][i] = box.lower[axis];
                node.bounds[2 * axis + 1][i] = box.upper[axis];
            }
        }
        node.order = octant_orders(children);
        return node;
    }

    [[nodiscard]] Box padded(const Box& box) const {
        // The extra unit in the last place makes up for the rounding of the padded bound itself.
        constexpr float relative = relative_padding + std::numeric_limits<float>::epsilon();
        const Float4 unscale{unscale_, unscale_, unscale_, 0};
        const Box unscaled{box.lower * unscale, box.upper * unscale};
        const float magnitude = largest_of_three(max(abs(unscaled.lower), abs(unscaled.upper)));
        return widen(unscaled, relative, magnitude * cross_axis_padding + floor_);
    }

    float unscale_;
    float floor_;
    Tree& tree_;
    const WriteLeaf& write_leaf_;
};

/// Collapses the binary tree into `tree`, whose first `leaf_blocks` blocks are not nodes.
template <class WriteLeaf>
void write_tree(BinaryTree& binary, std::size_t leaf_blocks, Tree& tree, const WriteLeaf& write_leaf) {
    tree.centre = binary.centre;
    tree.radius = binary.radius;
    tree.primitives = binary.primitives;
    tree.nodes = 1;
    WideChildren top;
    float root_area = 0;
    if (binary.root != nullptr) {
        plan_collapse(*binary.root);
        top = wide_children(*binary.root);
        root_area = binary.root->box.area();
        tree.leaves = binary.root->leaves;
        tree.nodes = binary.root->is_leaf() ? 1 : wide_node_count(*binary.root);
    }
    if (leaf_blocks + tree.nodes > max_blocks) {
        throw std::invalid_argument(std::to_string(tree.primitives) +
                                    " primitives are more than a tree can hold");
    }
    tree.blocks = HugeArray<Block>(leaf_blocks + tree.nodes);
    tree.root = make_ref(leaf_blocks, Kind::node);
    const Summary summary = BlockWriter(binary, tree, write_leaf).write(top, leaf_blocks, leaf_blocks + 1, 0);
    tree.depth = summary.depth;
    tree.stack_size = summary.stack_size;
    tree.sah_cost = 1 + (root_area > 0 ? summary.area / root_area : 0);
}

Kind leaf_kind(const MeshView& mesh, const BinaryNode& leaf) {
    const auto is_guarded = [&](std::uint32_t face) {
        return face != no_id && mesh.visibility[face] != FaceVisibility{};
    };
    return !mesh.visibility.empty() && std::ranges::any_of(leaf.primitives, is_guarded) ? Kind::guarded_leaf
                                                                                        : Kind::leaf;
}

}  // namespace
}  // namespace build

Tree build_mesh_tree(const MeshView& mesh, BuildQuality quality) {
    build::BinaryTree binary = build::build_binary_tree(mesh, build::choose_centre(mesh), quality);
    const std::size_t leaves = binary.root != nullptr ? binary.root->leaves : 0;
    Tree tree;
    tree.faces = HugeArray<std::uint32_t>(leaves * leaf_width);
    build::write_tree(binary, leaves, tree, [&](const build::BinaryNode& leaf, std::size_t block) {
        build::write_records(mesh, leaf.primitives, tree.centre, tree.blocks[block].leaf);
        std::ranges::copy(leaf.primitives, &tree.faces[block * leaf_width]);
        return make_ref(block, build::leaf_kind(mesh, leaf));
    });
    return tree;
}

Tree build_instance_tree(std::span<const InstanceBounds> instances) {
    build::BinaryTree binary = build::build_binary_tree(instances, build::choose_centre(instances));
    Tree tree;
    build::write_tree(binary, instances.size(), tree,
                      [](const build::BinaryNode& leaf, std::size_t /*number*/) {
                          return make_ref(leaf.primitives[0], Kind::instance);
                      });
    return tree;
}

}  // namespace raykiln::accel
