#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/viewbsp/face_properties.h"
#include "formats/viewbsp/tree_node.h"
#include "raykiln/scene/vectors.h"
#include "report.h"

namespace raykiln::io::viewbsp {

/// A record of vertex or polygon numbers. They are in range, and count from 0.
struct IndexList {
    std::size_t line = 0;
    std::vector<std::uint32_t> indices{};
};

struct TextureRecord {
    Imath::V2d size;
    std::string_view name;
    /// The rest of the line.
    std::string_view file;
};

/// A line of `#correspondences`, whose meaning depends on the lines before it.
struct NumberLine {
    std::size_t line = 0;
    /// Empty if a word is not a number.
    std::vector<double> numbers{};
    bool has_decimal_point = false;
    bool has_comma_between_digits = false;
};

/// The records of an `.aod` or `.bsp` file. Its names point into the file's bytes.
struct Document {
    /// Whether it is a `.bsp` file.
    bool is_compiled = false;
    std::vector<V3d> vertices{};
    /// Of vertices, clockwise as seen from the front.
    std::vector<IndexList> polygons{};
    /// Of polygons, each of which is in exactly one. In `.aod` face k is polygon k.
    std::vector<IndexList> faces{};
    std::vector<FaceProperties> properties{};
    std::vector<NumberLine> correspondences{};
    std::vector<TreeNode> tree{};
    std::vector<TextureRecord> textures{};
    std::string_view palette{};
    V3d origin{0};
    V3d scale{1};
    /// Where the file's x, y and z go.
    std::array<int, 3> axes{0, 1, 2};

    /// Where a vertex ends up.
    [[nodiscard]] V3d placed(const V3d& point) const { return exchanged((point - origin) * scale); }
    [[nodiscard]] V3d exchanged(const V3d& v) const {
        V3d result(0);
        for (std::size_t i = 0; i < 3; ++i) {
            result[axes[i]] = v[static_cast<int>(i)];
        }
        return result;
    }
};

/// Fails, naming the line, for a damaged record or a vertex or polygon that does not exist.
[[nodiscard]] Document parse(std::string_view bytes, Report& report);

}  // namespace raykiln::io::viewbsp
