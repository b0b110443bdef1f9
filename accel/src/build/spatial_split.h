#pragma once

// Splits that cut the triangles which cross a plane: Stich, Friedrich and Dietrich, "Spatial splits in
// bounding volume hierarchies", 2009.

#include <array>

#include "build/bins.h"
#include "build/clip.h"
#include "build/partition.h"

namespace raykiln::accel::build {

struct SpatialSplit {
    /// Infinitely dear if no split fits the range's budget.
    Split split;
    BinGrid grid;
    std::array<SplitSide, 2> sides;
};

[[nodiscard]] SpatialSplit find_spatial_split(const Range& range, const Clipper& clipper,
                                              const CostModel& model, int bins);

/// A child may come out empty, where the estimate of the split was wrong. `range` is then still intact.
[[nodiscard]] std::array<Range, 2> apply(const SpatialSplit& split, const Range& range,
                                         const Clipper& clipper, const CostModel& model);

}  // namespace raykiln::accel::build
