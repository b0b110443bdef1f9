#pragma once

#include "builder/binary_tree.h"

namespace raykiln::accel::builder {

/// Mends the greedy choices near the root, by moving subtrees to where they enlarge the other boxes least.
/// The search is that of Meister and Bittner, "Parallel reinsertion for bounding volume hierarchy
/// optimization", 2018. Nearly all of the gain is in the largest few nodes, so we move only those, one after
/// another.
void reinsert(BinaryNode& root, BuildQuality quality);

}  // namespace raykiln::accel::builder
