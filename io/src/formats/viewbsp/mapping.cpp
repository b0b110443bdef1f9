#include "formats/viewbsp/mapping.h"

#include <algorithm>
#include <span>

namespace raykiln::io::viewbsp {
namespace {

using Block = std::span<const NumberLine>;

bool each_has(Block lines, std::size_t count) {
    return std::all_of(lines.begin(), lines.end(),
                       [&](const NumberLine& line) { return line.numbers.size() >= count; });
}

void refuse_decimal_commas(Block lines, std::size_t count, const Report& report) {
    for (const NumberLine& line : lines) {
        if (line.numbers.size() > count && line.has_comma_between_digits) {
            report.fail_on_line(line.line, decimal_commas_error);
        }
    }
}

/// Three lines `x y z`, and three lines `u v w`.
std::vector<Correspondence> read_point_block(Block block, Report& report) {
    std::vector<Correspondence> result;
    for (std::size_t i = 0; i < 3; ++i) {
        const std::vector<double>& point = block[i].numbers;
        const std::vector<double>& texel = block[i + 3].numbers;
        result.push_back({{point[0], point[1], point[2]}, {texel[0], texel[1]}});
        if (texel[2] != 1) {
            report.warn_on_line(block[i + 3].line, "ignored a texture position's w, which is not 1");
        }
    }
    return result;
}

/// A line of vertex numbers in any order, and a line `u v` for each.
std::vector<Correspondence> read_vertex_block(Block block, const IndexList& polygon, const Document& document,
                                              Report& report) {
    const std::vector<double>& listed = block[0].numbers;
    std::vector<Correspondence> result;
    for (const std::uint32_t vertex : polygon.indices) {
        const auto found = std::find(listed.begin(), listed.end(), vertex + 1.0);
        if (found == listed.end()) {
            break;
        }
        const std::vector<double>& texel =
            block[1 + static_cast<std::size_t>(found - listed.begin())].numbers;
        result.push_back({document.vertices[vertex], {texel[0], texel[1]}});
    }
    if (result.size() < 3) {
        report.warn_on_line(block[0].line,
                            "a correspondence lacks a corner of its face, which is left untextured");
        result.clear();
    }
    return result;
}

}  // namespace

std::vector<std::vector<Correspondence>> correspondences_of_faces(const Document& document, Report& report) {
    constexpr std::size_t most_listed_vertices = 32;
    std::vector<std::vector<Correspondence>> result(document.faces.size());
    Block rest = document.correspondences;
    for (std::size_t face = 0; face < std::min(result.size(), document.properties.size()); ++face) {
        if (!document.properties[face].texture) {
            continue;
        }
        if (rest.empty()) {
            report.warn_on_line(document.properties[face].line,
                                "a textured face has no correspondence, so it is left untextured");
            continue;
        }
        const bool has_points = document.is_compiled || rest[0].has_decimal_point;
        const std::size_t size = has_points ? 6 : 1 + rest[0].numbers.size();
        const Block block = rest.first(std::min(size, rest.size()));
        refuse_decimal_commas(block.subspan(has_points ? 0 : 1), has_points ? 3 : 2, report);
        const bool is_whole = block.size() == size && size <= 1 + most_listed_vertices &&
                              each_has(block.first(1), 3) && each_has(block.subspan(1), has_points ? 3 : 2);
        if (!is_whole) {
            // Nothing marks where the next block starts.
            report.warn_on_line(
                block[0].line,
                "a correspondence is damaged, so its face and those after it are left untextured");
            return result;
        }
        result[face] = has_points ? read_point_block(block, report)
                                  : read_vertex_block(block, document.polygons[face], document, report);
        rest = rest.subspan(size);
    }
    if (!rest.empty()) {
        report.warn_on_line(rest[0].line, "ignored correspondences beyond those of the textured faces");
    }
    return result;
}

std::optional<TextureMapping> TextureMapping::through(const std::array<Correspondence, 3>& corners,
                                                      double tolerance) {
    const auto& [a, b, c] = corners;
    const V3d first = b.point - a.point;
    const V3d second = c.point - a.point;
    const V3d normal = first.cross(second);
    constexpr double least_relative_height = 1e-9;
    const double base = std::max({first.length(), second.length(), (second - first).length()});
    if (normal.length() <= base * (tolerance + least_relative_height * base) || normal.length2() == 0) {
        return std::nullopt;
    }
    // The gradients of the barycentric coordinates of b and c.
    const V3d s = second.cross(normal) / normal.length2();
    const V3d t = normal.cross(first) / normal.length2();
    const Imath::V2d to_b = b.texel - a.texel;
    const Imath::V2d to_c = c.texel - a.texel;
    return TextureMapping(a, s * to_b.x + t * to_c.x, s * to_b.y + t * to_c.y);
}

}  // namespace raykiln::io::viewbsp
