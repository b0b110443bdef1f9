#include <cstdint>

#include "byte_reader.h"
#include "own/own_readers.h"

namespace raykiln::io::assimp {
namespace {

/// In units of the grid, with z up.
ImportedMesh read_heights(ByteReader& in, std::uint32_t columns, std::uint32_t rows) {
    in.expect("the grid of heights");
    const float step = static_cast<float>(in.read<std::int16_t>()) / 65536;
    const auto base = static_cast<float>(in.read<std::int16_t>());
    ImportedMesh mesh;
    for (std::uint32_t y = 0; y < rows; ++y) {
        for (std::uint32_t x = 0; x < columns; ++x) {
            mesh.vertices.positions.emplace_back(x, y,
                                                 base + step * static_cast<float>(in.read<std::int16_t>()));
            if (const std::uint32_t i = y * columns + x; x > 0 && y > 0) {
                mesh.corners.insert(mesh.corners.end(), {i - columns - 1, i - columns, i, i - 1});
                mesh.face_sizes.push_back(4);
            }
        }
    }
    return mesh;
}

}  // namespace

Imported read_terragen(std::string_view bytes) {
    ByteReader in(bytes, std::endian::little);
    if (in.take(16) != "TERRAGENTERRAIN ") {
        throw Error("it does not start as a Terragen terrain does");
    }
    std::uint32_t columns = 0;
    std::uint32_t rows = 0;
    V3f metres_per_unit(30);
    // Up to the heights, each chunk but the scale holds one value in four bytes.
    for (std::string_view chunk = in.take(4); chunk != "ALTW"; chunk = in.take(4)) {
        if (chunk == "SCAL") {
            metres_per_unit = in.read_vector<V3f>();
            continue;
        }
        const std::uint32_t value = in.read<std::uint32_t>() & 0xFFFF;
        columns = chunk == "XPTS" ? value : chunk == "SIZE" ? value + 1 : columns;
        rows = chunk == "YPTS" ? value : chunk == "SIZE" ? value + 1 : rows;
    }
    Imported imported{.up_axis = UpAxis::z,
                      .placements = {{.world_from_mesh = M44d().setScale(V3d(metres_per_unit))}},
                      .materials = {Material{}}};
    imported.meshes.push_back(read_heights(in, columns, rows));
    return imported;
}

}  // namespace raykiln::io::assimp
