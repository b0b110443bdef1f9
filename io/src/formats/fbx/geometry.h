#pragma once

#include <set>
#include <string_view>

#include "formats/fbx/nodes.h"
#include "raykiln/scene/tangents.h"

namespace raykiln::io::fbx {

struct Geometry {
    /// Its materials are slots in the list of a node's materials.
    Mesh mesh{};
    QuadMarks quads{};
    /// What the positions are measured from.
    V3d origin{0};
    /// The file's name for `mesh.second_uvs`.
    std::string_view second_uv_set{};
};

/// The triangles of `source`, deformed as at `node`. A mesh holds two sets of texture coordinates: the first,
/// and the next that is in `wanted_uv_sets` or else the second.
[[nodiscard]] Geometry read_geometry(const Object& source, const Node& node, const Nodes& nodes,
                                     const std::set<std::string_view>& wanted_uv_sets, Document& document);

}  // namespace raykiln::io::fbx
