#include "formats/fbx/polygons.h"

#include <fmt/format.h>

#include "byte_reader.h"
#include "mesh/polygon_limit.h"
#include "text/text_lines.h"

namespace raykiln::io::fbx {
namespace {

/// For each corner, its place in a layer with this mapping. Empty for an unknown one.
std::vector<std::uint32_t> places_by_mapping(std::string_view mapping, const Polygons& polygons) {
    if (is_one_of(mapping, {"ByVertice", "ByVertex", "ByControlPoint"})) {
        return polygons.corners;
    }
    if (!is_one_of(mapping, {"ByPolygonVertex", "ByPolygon", "AllSame"})) {
        return {};
    }
    std::vector<std::uint32_t> places(polygons.corners.size(), 0);
    if (const bool is_by_polygon = mapping == "ByPolygon"; mapping != "AllSame") {
        polygons.for_each_corner([&](std::uint32_t polygon, std::uint32_t corner, std::uint32_t /*next*/) {
            places[corner] = is_by_polygon ? polygon : corner;
        });
    }
    return places;
}

}  // namespace

Polygons read_polygons(const Object& geometry, Document& document) {
    constexpr std::uint64_t bytes_per_corner = 128;  // About what it takes to make a mesh of them.
    const Record& record = geometry["PolygonVertexIndex"];
    const std::vector<std::int32_t> indices = document.array<std::int32_t>(record);
    Polygons polygons{document.vectors(geometry["Vertices"])};
    document.budget().spend(bytes_per_corner * (indices.size() + polygons.points.size()));
    if (indices.size() >= no_index) {
        throw FormatError(record.offset, "a mesh has more corners than 32 bits can number");
    }
    polygons.corners.reserve(indices.size());
    for (const std::int32_t index : indices) {
        // The last corner of a polygon has its bits inverted.
        const auto point = static_cast<std::uint32_t>(index < 0 ? ~index : index);
        if (point >= polygons.points.size()) {
            throw FormatError(record.offset, fmt::format("vertex {} is out of range: the mesh has {}", point,
                                                         polygons.points.size()));
        }
        polygons.corners.push_back(point);
        if (polygons.corners.size() - polygons.starts.back() > max_polygon_corners) {
            throw FormatError(record.offset, fmt::format("a polygon has more corners than the limit of {}",
                                                         max_polygon_corners));
        }
        if (index < 0) {
            polygons.starts.push_back(static_cast<std::uint32_t>(polygons.corners.size()));
        }
    }
    if (polygons.starts.back() != polygons.corners.size()) {
        document.report().warn("closed the last polygon of a mesh, which the file leaves open");
        polygons.starts.push_back(static_cast<std::uint32_t>(polygons.corners.size()));
    }
    return polygons;
}

std::vector<std::uint32_t> map_layer(const Record& layer, std::string_view index_name,
                                     std::size_t value_count, const Polygons& polygons, Document& document) {
    const std::string_view mapping = text_of(layer["MappingInformationType"]);
    if (value_count == 0 || mapping == "NoMappingInformation") {
        return {};
    }
    std::vector<std::uint32_t> places = places_by_mapping(mapping, polygons);
    if (places.size() != polygons.corners.size()) {
        document.report().warn(fmt::format("ignored a {} whose mapping is {}", layer.name, quote(mapping)));
        return {};
    }
    const bool is_indirect =
        layer[index_name].exists() && text_of(layer["ReferenceInformationType"]) != "Direct";
    const std::vector<std::int32_t> indices =
        is_indirect ? document.array<std::int32_t>(layer[index_name]) : std::vector<std::int32_t>();
    std::size_t lacking = 0;
    for (std::uint32_t& place : places) {
        const bool is_listed = !is_indirect || place < indices.size();
        if (is_indirect && is_listed && indices[place] < 0) {  // How a corner is left without a value.
            place = no_index;
            continue;
        }
        place = is_indirect && is_listed ? static_cast<std::uint32_t>(indices[place]) : place;
        if (!is_listed || place >= value_count) {
            place = no_index;
            ++lacking;
        }
    }
    document.report().warn(fmt::format("a {} has no value for a corner", layer.name), lacking);
    return places;
}

std::vector<std::int32_t> read_integer_layer(const Record& layer, std::string_view name,
                                             const Polygons& polygons, Document& document) {
    const std::vector<std::int32_t> numbers = document.array<std::int32_t>(layer[name]);
    std::vector<std::int32_t> values;
    for (const std::uint32_t index : map_layer(layer, "", numbers.size(), polygons, document)) {
        values.push_back(index != no_index ? numbers[index] : 0);
    }
    return values;
}

}  // namespace raykiln::io::fbx
