#pragma once

#include <cstddef>

#include "builder/cost.h"
#include "builder/node_pool.h"
#include "builder/partition.h"

namespace raykiln::accel::builder {

inline constexpr std::size_t max_sweep_size = 64;

/// Builds a whole subtree over a few references, trying every split of their order along each axis. Near the
/// leaves this is quicker than binning, and finds the splits that fill them.
void build_by_sweeps(BinaryNode& node, const Range& range, std::size_t depth, const CostModel& model,
                     NodePool& pool);

}  // namespace raykiln::accel::builder
