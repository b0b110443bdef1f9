#pragma once

// What a DXF file says of surfaces. Layers and blocks go by names in any letter case, so their maps have
// lower-case keys.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/dxf/colors.h"

namespace raykiln::io::dxf {

struct Layer {
    std::string name{};
    Color color{};
    bool is_hidden = false;
};

struct Style {
    const Layer* layer = nullptr;
    Color color{};
};

struct Face {
    std::uint32_t corner_count = 0;
    Style style{};
};

struct Insertion {
    std::string block{};
    Style style{};
    /// From the block's base point, for the first copy.
    M44d parent_from_block{};
    /// An insertion may be a grid of copies.
    std::uint32_t columns = 1;
    std::uint32_t rows = 1;
    V3d column_step{0};
    V3d row_step{0};
};

struct Block {
    V3d base{0};
    std::vector<V3d> points{};
    std::vector<Face> faces{};
    /// Of all faces in turn: valid indices of points.
    std::vector<std::uint32_t> corners{};
    std::vector<Insertion> insertions{};
    /// What cannot be shown, as warnings with their counts.
    std::map<std::string_view, std::size_t> omissions{};
    /// The file that holds the block, if it is an external reference.
    std::string external_file{};
};

struct Drawing {
    /// Styles point into this.
    std::map<std::string, Layer> layers{};
    std::map<std::string, Block> blocks{};
    Block model_space{};
    /// External references and pictures.
    std::vector<std::string> named_files{};
};

inline constexpr std::string_view acis_omission =
    "left out a solid, region or surface in the ACIS format; convert it to a mesh before saving";

/// Throws `Error` or `FormatError`.
[[nodiscard]] Drawing read_drawing(std::string_view bytes, const Report& report);

}  // namespace raykiln::io::dxf
