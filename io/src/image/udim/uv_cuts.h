#pragma once

// Cuts triangles where a texture coordinate is a whole number.

#include <cstdint>
#include <span>
#include <vector>

#include "raykiln/scene/mesh.h"
#include "raykiln/scene/texture.h"

namespace raykiln::io {

/// One of the two coordinates by which a texture's image is looked up.
class ImageAxis {
public:
    ImageAxis(const ImageTexture& texture, int axis);

    /// A value that is whole but for rounding is made whole, and one that is not finite is 0.
    [[nodiscard]] double at(const Mesh& mesh, std::uint32_t vertex) const;

    bool operator==(const ImageAxis&) const = default;

private:
    bool second_uvs_;
    V3d weights_;
};

/// The lines where `axis` is a whole number from `first` to `last`.
struct CutLines {
    ImageAxis axis;
    int first = 0;
    int last = 0;

    bool operator==(const CutLines&) const = default;
};

/// Cuts each triangle along all the lines of its material. The triangle across a cut edge gets the new vertex
/// too, so a closed mesh stays closed. One piece keeps the triangle's number, and the others come last.
/// Returns false, and leaves the work half done, once the mesh would have more than `most_triangles`.
[[nodiscard]] bool cut_triangles(Mesh& mesh, std::span<const std::vector<CutLines>> lines_of_material,
                                 std::size_t most_triangles);

}  // namespace raykiln::io
