#pragma once

#include <string_view>
#include <vector>

#include "mesh/polygon_tree.h"
#include "report.h"

namespace raykiln::io::mindrender {

struct Tree {
    std::size_t root = 0;
    /// Node k belongs to polygon k. Its links are the inside and then the outside one, or -1.
    std::vector<NodeLinks> nodes{};
};

[[nodiscard]] bool has_signature(std::string_view bytes);

/// Fails, naming the line, unless the counts match and the root leads to every polygon exactly once.
[[nodiscard]] Tree parse_tree(std::string_view bytes, const Report& report);

}  // namespace raykiln::io::mindrender
