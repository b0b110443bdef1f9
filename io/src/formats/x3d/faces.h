#pragma once

// The polygons of each kind of geometry node, as ISO/IEC 19775-1 defines them in its chapters 11, 13 and 14.

#include <cstdint>
#include <optional>
#include <vector>

#include "formats/x3d/document.h"
#include "mesh/triangle_budget.h"

namespace raykiln::io::x3d {

struct Faces {
    struct Corner {
        std::int64_t point = 0;
        /// Its place in the node's list of indices, which other lists follow.
        std::size_t slot = 0;
    };

    /// Empty for a node whose points are those of its Coordinate child.
    std::vector<V3d> points{};
    /// One for each of `points`, or none.
    std::vector<V3d> uvs{};
    std::vector<std::uint32_t> sizes{};
    /// Of all faces in turn. Their points are not checked.
    std::vector<Corner> corners{};
};

/// None for a node of another kind. `coordinate_count` is that of the points of its Coordinate child.
[[nodiscard]] std::optional<Faces> faces_of(const Node& geometry, std::size_t coordinate_count,
                                            TriangleBudget& budget);

}  // namespace raykiln::io::x3d
