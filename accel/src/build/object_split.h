#pragma once

// Splits that give each reference to one child.

#include <array>

#include "build/bins.h"
#include "build/partition.h"

namespace raykiln::accel::build {

struct ObjectSplit {
    /// Infinitely dear if all centroids coincide.
    Split split;
    BinGrid grid;
    std::array<SplitSide, 2> sides;
};

[[nodiscard]] ObjectSplit find_object_split(const Range& range, const CostModel& model, int bins);
[[nodiscard]] std::array<Range, 2> apply(const ObjectSplit& split, const Range& range);

/// Divides the references as they lie, into whole leaves. For where nothing better is possible.
[[nodiscard]] std::array<Range, 2> split_in_half(const Range& range, const CostModel& model);

}  // namespace raykiln::accel::build
