#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "formats/x3d/document.h"
#include "mesh/local_origin.h"
#include "mesh/triangle_budget.h"

namespace raykiln::io::x3d {

/// Makes meshes of geometry nodes. Many may share one list of points, normals or colours, which is read once.
class GeometryReader {
public:
    struct Result {
        /// All its triangles have the material 0.
        Mesh mesh{};
        /// From which its positions are measured.
        V3d origin{0};
    };

    GeometryReader(TriangleBudget& budget, Report& report) : budget_(budget), report_(report) {}

    /// None for a node that has no surface, or is not supported.
    [[nodiscard]] std::optional<Result> read(const Node& geometry, bool needs_uvs);

private:
    [[nodiscard]] std::optional<Result> read_faces(const Node& geometry, bool needs_uvs);
    /// Of a Coordinate, Normal, Color, ColorRGBA or TextureCoordinate node. Empty for null.
    [[nodiscard]] const LocalPoints& values_of(const Node* node);

    TriangleBudget& budget_;
    Report& report_;
    std::map<const Node*, LocalPoints> values_;
};

}  // namespace raykiln::io::x3d
