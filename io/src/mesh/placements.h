#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "mesh/node_tree.h"
#include "raykiln/scene/placement.h"
#include "report.h"

namespace raykiln::io {

/// Has `parent` place a group by a file's matrix, or warns that the matrix leaves nothing to see.
inline void add_placement(Group& parent, std::uint32_t group, const M44d& parent_from_group, std::string name,
                          Report& report) {
    const std::optional<M44d> matrix =
        is_matrix_within_range(parent_from_group) ? invertible_placement(parent_from_group) : std::nullopt;
    if (matrix) {
        parent.placements.push_back(make_placement(group, *matrix, std::move(name)));
    } else {
        report.warn("dropped a placement whose matrix is out of range, or leaves no area");
    }
}

}  // namespace raykiln::io
