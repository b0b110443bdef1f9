#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "raykiln/scene/mesh.h"
#include "report.h"

namespace raykiln::io::ply {

struct Faces {
    /// How many of `corners` each has.
    std::vector<std::uint32_t> sizes{};
    /// Vertex numbers, in range.
    std::vector<std::uint32_t> corners{};
    /// One a corner, or none.
    std::vector<V2f> corner_uvs{};
    /// One a face, or none.
    std::vector<Rgba> colors{};
    /// For each face an index into `Contents::texture_files`, or their count if it has no texture. Or none.
    std::vector<std::uint32_t> textures{};
};

/// What we use of a PLY file. Colours are linear, and names point into the file's bytes.
struct Contents {
    /// Without triangles.
    Mesh vertices{};
    /// The point from which their positions are measured.
    V3d origin{0};
    /// Without any, the vertices are a point cloud.
    Faces faces{};
    /// Whether those are the edges of a file without faces.
    bool are_lines = false;
    std::vector<std::string_view> texture_files{};
};

/// Checks every count, number and index. Throws `FormatError` or `Error`.
[[nodiscard]] Contents read_contents(std::string_view bytes, Report& report);

}  // namespace raykiln::io::ply
