#pragma once

#include "build/collapse.h"
#include "tree.h"

namespace raykiln::accel::build {

/// The bounds and orders of a node. Its references are left to the caller.
[[nodiscard]] Node make_node_block(const WideChildren& children, const BinaryTree& tree);

}  // namespace raykiln::accel::build
