#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "raykiln/scene/vectors.h"
#include "report.h"

namespace raykiln::io::off {

/// What the letters of a keyword such as STCNOFF say of each vertex.
struct Keyword {
    bool has_uv = false;
    bool has_color = false;
    bool has_normal = false;
    /// A fourth coordinate, which divides the others.
    bool is_homogeneous = false;
    /// The number of coordinates comes before the counts.
    bool states_dimension = false;
};

/// Removes the keyword from the start of a line, if it has one.
[[nodiscard]] std::optional<Keyword> take_keyword(std::string_view& line);

/// As the file writes it, on a scale of 1 or of 255.
struct WrittenColor {
    V3d values{0};
    bool is_integers = false;
};

struct Contents {
    std::vector<V3d> points{};
    /// These three have one entry for each point, or none.
    std::vector<V3f> normals{};
    std::vector<V2f> uvs{};
    std::vector<std::optional<WrittenColor>> point_colors{};
    std::vector<std::uint32_t> face_sizes{};
    /// Valid indices of points.
    std::vector<std::uint32_t> corners{};
    /// It ends with the last face that has a colour.
    std::vector<std::optional<WrittenColor>> face_colors{};
};

/// Text or binary. Throws `Error` or `FormatError`.
[[nodiscard]] Contents read_contents(std::string_view bytes, Report& report);

}  // namespace raykiln::io::off
