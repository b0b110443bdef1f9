#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "raykiln/scene/vectors.h"
#include "report.h"

namespace raykiln::io::ply {

struct Subset {
    /// A binary PLY file of vertices, with any normals and texture coordinates, and faces.
    std::string file;
    std::uint64_t vertex_count = 0;
    std::uint64_t face_count = 0;

    // These go past Assimp, and may be empty. Colours are linear.
    std::vector<Rgba> vertex_colors{};
    std::vector<Rgba> face_colors{};
    /// For each corner of each face.
    std::vector<V2f> corner_uvs{};
    std::vector<std::string_view> texture_files{};
    /// For each face, an index into `texture_files`.
    std::vector<std::uint32_t> face_textures{};
};

/// Checks every count, number and index of a PLY file, and restates its mesh in the plainest form of the
/// format. Assimp trusts its input: it makes up what a truncated file lacks, allocates whatever a header asks
/// for, and misreads blank lines and unusual elements. Throws `FormatError`.
[[nodiscard]] Subset checked_subset(std::string_view bytes, Report& report);

}  // namespace raykiln::io::ply
