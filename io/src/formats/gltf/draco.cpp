#include "formats/gltf/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <fmt/format.h>

#include <optional>

namespace raykiln::io::gltf {
namespace {

std::optional<ComponentType> component_type_of(draco::DataType type) {
    switch (type) {
        case draco::DT_INT8:
            return ComponentType::int8;
        case draco::DT_UINT8:
            return ComponentType::uint8;
        case draco::DT_INT16:
            return ComponentType::int16;
        case draco::DT_UINT16:
            return ComponentType::uint16;
        case draco::DT_INT32:
            return ComponentType::int32;
        case draco::DT_UINT32:
            return ComponentType::uint32;
        case draco::DT_FLOAT32:
            return ComponentType::float32;
        default:
            return std::nullopt;
    }
}

/// One value a point. False if the attribute lacks any of them.
bool unpack(const draco::PointAttribute& source, std::uint32_t points, DracoMesh::Attribute& attribute) {
    const std::optional<ComponentType> type = component_type_of(source.data_type());
    const std::size_t stride =
        static_cast<std::size_t>(draco::DataTypeLength(source.data_type())) * source.num_components();
    if (!type || source.buffer() == nullptr || source.byte_stride() != static_cast<std::int64_t>(stride) ||
        (!source.is_mapping_identity() && source.indices_map_size() < points)) {
        return false;
    }
    attribute.bytes.resize(points * stride);
    for (std::uint32_t point = 0; point < points; ++point) {
        const draco::AttributeValueIndex value = source.mapped_index(draco::PointIndex(point));
        if (source.GetBytePos(value) + stride > source.buffer()->data_size()) {
            return false;
        }
        source.GetValue(value, attribute.bytes.data() + point * stride);
    }
    attribute.layout = {attribute.bytes.data(), points, stride, source.num_components(), *type};
    return true;
}

draco::DecoderBuffer buffer_of(const Document& document, int view) {
    draco::DecoderBuffer buffer;
    buffer.Init(document.view_bytes(view).data(), document.view_bytes(view).size());
    return buffer;
}

/// The start of a mesh's connectivity, as in the Draco bitstream specification. Version 2.2 is the one that
/// glTF names; the early exporters wrote 2.0 and 2.1.
bool decode_counts(draco::DecoderBuffer& buffer, const draco::DracoHeader& header, DracoCounts& counts) {
    const bool is_early = header.version_minor < 2;
    if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING) {
        return is_early ? buffer.Decode(&counts.faces) && buffer.Decode(&counts.vertices)
                        : draco::DecodeVarint(&counts.faces, &buffer) &&
                              draco::DecodeVarint(&counts.vertices, &buffer);
    }
    std::uint8_t traversal = 0;
    std::uint32_t new_vertices = 0;
    return buffer.Decode(&traversal) && (!is_early || draco::DecodeVarint(&new_vertices, &buffer)) &&
           draco::DecodeVarint(&counts.vertices, &buffer) && draco::DecodeVarint(&counts.faces, &buffer);
}

}  // namespace

DracoCounts read_draco_counts(const Document& document, int view) {
    draco::DecoderBuffer buffer = buffer_of(document, view);
    draco::DracoHeader header{};
    draco::GeometryMetadata metadata;
    DracoCounts counts;
    const bool is_sound = draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() &&
                          header.version_major == 2 && header.encoder_type == draco::TRIANGULAR_MESH &&
                          ((header.flags & METADATA_FLAG_MASK) == 0 ||
                           draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)) &&
                          decode_counts(buffer, header, counts);
    if (!is_sound) {
        document.fail("bufferViews", view, "its Draco data is damaged, or is not a mesh of version 2");
    }
    return counts;
}

DracoMesh decode_draco(const Document& document, const Primitive& primitive) {
    const int view = primitive.draco.view;
    draco::DecoderBuffer buffer = buffer_of(document, view);
    const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) {
        document.fail("bufferViews", view,
                      "its Draco data is damaged: " + quote(decoded.status().error_msg()));
    }
    const draco::Mesh& source = *decoded.value();

    DracoMesh mesh;
    mesh.triangles.reserve(source.num_faces());
    for (draco::FaceIndex i(0); i < source.num_faces(); ++i) {
        const draco::Mesh::Face& face = source.face(i);
        mesh.triangles.push_back({face[0].value(), face[1].value(), face[2].value()});
    }
    for (const auto& [name, accessor] : primitive.attributes) {
        if (const auto id = primitive.draco.attributes.find(name); id != primitive.draco.attributes.end()) {
            const draco::PointAttribute* attribute = source.GetAttributeByUniqueId(id->second);
            if (attribute == nullptr || !unpack(*attribute, source.num_points(), mesh.attributes[name])) {
                document.fail("bufferViews", view,
                              fmt::format("its Draco data has no usable {}", quote(name)));
            }
            mesh.attributes[name].layout.normalized = document.model().accessors[accessor].normalized;
        }
    }
    return mesh;
}

}  // namespace raykiln::io::gltf
