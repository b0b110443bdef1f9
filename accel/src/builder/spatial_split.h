#pragma once

// Splits that cut the triangles which cross a plane: Stich, Friedrich and Dietrich, "Spatial splits in
// bounding volume hierarchies", 2009.

#include <array>

#include "builder/bins.h"
#include "builder/clip.h"
#include "builder/partition.h"

namespace raykiln::accel::builder {

/// Puts in each bin the slices of the triangles that reach into it.
[[nodiscard]] Bins bin_slices(const Range& range, int bin_count, const Clipper& clipper);

/// A child may come out empty, where the bins' estimate was wrong. `range` is then still intact.
[[nodiscard]] std::array<Range, 2> split_space(const Range& range, const Bins& bins, const Split& split,
                                               const Clipper& clipper, const CostModel& model);

}  // namespace raykiln::accel::builder
