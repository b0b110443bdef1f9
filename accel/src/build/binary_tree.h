#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "build/references.h"

namespace raykiln::accel::build {

/// No leaf lies deeper, which bounds every recursion and the traversal stack.
inline constexpr std::size_t max_binary_depth = 56;

/// Whether only halving the primitives from here on keeps within that depth.
constexpr bool must_halve(std::size_t depth, std::size_t count) {
    return depth + std::bit_width(count) >= max_binary_depth;
}

struct BinaryNode {
    Box box;
    /// A leaf's primitives, then `no_id`.
    std::array<std::uint32_t, leaf_width> primitives;
    /// The first of two children that lie side by side; null for a leaf.
    BinaryNode* children;
    /// The number of leaves at or below this node.
    std::uint32_t leaves;
    /// For the collapse: three bits for each number of slots, saying how many of them go to the first child.
    std::uint32_t shares;

    [[nodiscard]] bool is_leaf() const { return children == nullptr; }

    /// Updates an inner node from its children.
    void refit() {
        box = merge(children[0].box, children[1].box);
        leaves = children[0].leaves + children[1].leaves;
    }
};

/// A binary tree with boxes in the build space of `References`.
struct BinaryTree {
    Vec3 centre{};
    float scale = 1;
    float radius = 0;
    std::size_t primitives = 0;
    /// Null if there are no primitives.
    BinaryNode* root = nullptr;
    /// The nodes' places depend on the timing of threads; the tree that they form does not.
    HugeArray<BinaryNode> storage;
};

[[nodiscard]] BinaryTree build_binary_tree(const MeshView& mesh, const Vec3& centre, BuildQuality quality);

/// Each leaf holds one instance.
[[nodiscard]] BinaryTree build_binary_tree(std::span<const InstanceBounds> instances, const Vec3& centre);

}  // namespace raykiln::accel::build
