#pragma once

// The cheapest collapse of a binary tree to eight children a node: Ylitie, Karras and Laine, "Efficient
// incoherent ray traversal on GPUs through compressed wide BVHs", 2017, section 3.1. Unlike theirs, our
// leaves are already final, so only the nodes' cost is left to minimise.

#include <array>
#include <cstddef>

#include "build/binary_tree.h"

namespace raykiln::accel::build {

/// The binary nodes that become the children of one wide node.
struct WideChildren {
    std::array<const BinaryNode*, node_width> nodes{};
    std::size_t count = 0;
};

/// Decides the collapse, and notes it in the nodes.
void plan_collapse(BinaryNode& root);

/// The children of the wide node that `node` becomes. A leaf becomes a node with itself as the only child.
[[nodiscard]] WideChildren wide_children(const BinaryNode& node);

/// The number of wide nodes at and below an inner node that becomes one.
[[nodiscard]] inline std::size_t wide_node_count(const BinaryNode& node) { return node.primitives[0]; }

}  // namespace raykiln::accel::build
