#include "formats/bmt/geometry_reader.h"

#include <fmt/format.h>

#include <limits>
#include <numeric>
#include <span>

namespace raykiln::io::bmt {
namespace {

std::uint64_t vertex_bytes(VertexFormat format) {
    return sizeof(V3f) + ((format & has_normals) != 0 ? sizeof(V3f) : 0) +
           ((format & has_uvs) != 0 ? sizeof(V2f) : 0);
}

/// Returns the number that the first of them has in `mesh`.
std::uint32_t read_vertices(ByteReader& in, VertexFormat format, std::size_t count, Mesh& mesh) {
    in.require(count * vertex_bytes(format));
    const std::size_t first = mesh.positions.size();
    const std::size_t end = first + count;
    if (end > std::numeric_limits<std::uint32_t>::max()) {
        throw FormatError(in.offset(), "more vertices than the limit of 2^32 - 1 in one instance");
    }
    mesh.positions.resize(end);
    mesh.normals.resize((format & has_normals) != 0 ? end : 0);
    mesh.uvs.resize((format & has_uvs) != 0 ? end : 0);
    for (std::size_t i = first; i < end; ++i) {
        mesh.positions[i] = in.read_vector<V3f>();
        if (!mesh.normals.empty()) {
            mesh.normals[i] = in.read_vector<V3f>();
        }
        if (!mesh.uvs.empty()) {
            mesh.uvs[i] = in.read_vector<V2f>();
        }
    }
    return static_cast<std::uint32_t>(first);
}

std::uint32_t read_vertex_index(ByteReader& in, std::uint32_t vertex_count) {
    const std::size_t offset = in.offset();
    const auto index = in.read<std::uint32_t>();
    if (index >= vertex_count) {
        throw FormatError(offset, fmt::format("vertex index {} is out of range: the mesh has {} vertices",
                                              index, vertex_count));
    }
    return index;
}

}  // namespace

VertexFormat read_vertex_format(ByteReader& in) {
    const std::size_t offset = in.offset();
    const auto format = in.read<VertexFormat>();
    if (format > (has_normals | has_uvs)) {
        throw FormatError(offset, fmt::format("unknown vertex format {}", format));
    }
    return format;
}

void read_polygon_corners(ByteReader& in, VertexFormat format, Mesh& mesh,
                          std::vector<std::uint32_t>& corners) {
    corners.resize(in.read<std::uint16_t>());
    std::iota(corners.begin(), corners.end(), read_vertices(in, format, corners.size(), mesh));
}

void read_triangles(ByteReader& in, VertexFormat format, Mesh& mesh) {
    const std::size_t offset = in.offset();
    const auto vertex_count = in.read<std::uint32_t>();
    const auto triangle_count = in.read<std::uint32_t>();
    const std::uint64_t size = vertex_count * vertex_bytes(format) + triangle_count * sizeof(Triangle);
    if (size > in.remaining()) {
        throw FormatError(
            offset,
            fmt::format("truncated: a mesh of {} vertices and {} triangles needs {} bytes, with {} left",
                        vertex_count, triangle_count, size, in.remaining()));
    }
    const std::uint32_t first_vertex = read_vertices(in, format, vertex_count, mesh);
    mesh.triangles.resize(mesh.triangles.size() + triangle_count);
    for (Triangle& triangle : std::span(mesh.triangles).last(triangle_count)) {
        for (std::uint32_t& corner : triangle) {
            corner = first_vertex + read_vertex_index(in, vertex_count);
        }
    }
}

}  // namespace raykiln::io::bmt
