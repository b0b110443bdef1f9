#pragma once

#include <string_view>
#include <vector>

#include "raykiln/scene/vectors.h"
#include "report.h"

namespace raykiln::io::stl {

[[nodiscard]] bool is_ascii(std::string_view bytes);

struct AsciiSolids {
    /// Three for each facet of each solid.
    std::vector<V3d> corners{};
    /// Of the first solid that has one. It points into the file's bytes.
    std::string_view name{};
};

/// Fails, naming the line, for any damage.
[[nodiscard]] AsciiSolids read_ascii(std::string_view bytes, const Report& report);

}  // namespace raykiln::io::stl
