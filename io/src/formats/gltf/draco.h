#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "formats/gltf/accessor.h"
#include "raykiln/scene/mesh.h"

namespace raykiln::io::gltf {

/// A primitive that KHR_draco_mesh_compression holds, unpacked.
struct DracoMesh {
    struct Attribute {
        std::vector<char> bytes{};
        /// Its data points into `bytes`.
        Accessor::Layout layout{};
    };

    std::vector<Triangle> triangles{};
    std::map<std::string, Attribute> attributes{};
};

struct DracoCounts {
    std::uint32_t faces = 0;
    /// Seams in other attributes may add to them.
    std::uint32_t vertices = 0;
};

/// What the data in a buffer view declares. Draco takes memory for that much before it finds any damage.
[[nodiscard]] DracoCounts read_draco_counts(const Document& document, int view);

[[nodiscard]] DracoMesh decode_draco(const Document& document, const Primitive& primitive);

}  // namespace raykiln::io::gltf
