#pragma once

// The fields of the BMT records that hold polygons and meshes. Faults throw `FormatError`.

#include <vector>

#include "byte_reader.h"
#include "formats/bmt/format.h"
#include "raykiln/scene/mesh.h"

namespace raykiln::io::bmt {

[[nodiscard]] VertexFormat read_vertex_format(ByteReader& in);

/// Appends the vertices of a `p` record to `mesh`, and replaces `corners` by their numbers.
void read_polygon_corners(ByteReader& in, VertexFormat format, Mesh& mesh,
                          std::vector<std::uint32_t>& corners);

/// Appends the vertices and triangles of an `m` record to `mesh`, without materials.
void read_triangles(ByteReader& in, VertexFormat format, Mesh& mesh);

}  // namespace raykiln::io::bmt
