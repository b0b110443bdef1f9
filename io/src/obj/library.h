#pragma once

#include <tiny_obj_loader.h>

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "report.h"

namespace raykiln::io::obj {

/// One `newmtl` of an MTL file.
struct LibraryMaterial {
    std::string name;
    std::size_t line = 0;
    /// The statements that it has, as tinyobjloader spells them. Its defaults cannot be told from values.
    std::set<std::string_view> given{};
    /// Those of them that name a channel with `-imfchan`.
    std::set<std::string_view> with_channel{};
    /// What it asks for that is not rendered.
    std::vector<std::string> ignored{};
    tinyobj::material_t values{};
};

/// A damaged statement is skipped with a warning.
[[nodiscard]] std::vector<LibraryMaterial> parse_library(std::string_view bytes, Report& report);

}  // namespace raykiln::io::obj
