#pragma once

#include <cstdint>
#include <optional>

#include "formats/viewbsp/record.h"

namespace raykiln::io::viewbsp {

/// A record of `#bsptree`. Its numbers count from 1, with 0 for none, and are not checked.
struct TreeNode {
    std::size_t line = 0;
    std::int64_t polygon = 0;
    std::int64_t front_list = 0;
    std::int64_t back_list = 0;
    std::int64_t front_tree = 0;
    std::int64_t back_tree = 0;
    std::optional<Imath::V4d> plane{};
};

/// In either syntax: keys and values, or positions.
[[nodiscard]] TreeNode read_tree_node(Record& record);

}  // namespace raykiln::io::viewbsp
