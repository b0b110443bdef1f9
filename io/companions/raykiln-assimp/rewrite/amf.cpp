// Moves the vertices of a far AMF model near the origin.

#include <fmt/format.h>

#include <array>
#include <pugixml.hpp>
#include <sstream>

#include "raykiln/scene/internal/origin.h"
#include "source.h"

namespace raykiln::io::assimp {

void rewrite_amf(Source& source) {
    constexpr std::array axes{"x", "y", "z"};
    pugi::xml_document document;
    if (!document.load_buffer(source.bytes.data(), source.bytes.size())) {
        return;  // Assimp reports the damage.
    }
    std::vector<pugi::xml_node> vertices;
    std::vector<V3d> points;
    for (const pugi::xml_node object : document.child("amf").children("object")) {
        for (const pugi::xml_node vertex : object.child("mesh").child("vertices").children("vertex")) {
            const pugi::xml_node coordinates = vertices.emplace_back(vertex.child("coordinates"));
            const auto along = [&](int axis) { return coordinates.child(axes[axis]).text().as_double(); };
            points.emplace_back(along(0), along(1), along(2));
        }
    }
    source.mesh_origin = local_origin(points);
    if (source.mesh_origin == V3d(0)) {
        return;
    }
    for (std::size_t i = 0; i < points.size(); ++i) {
        for (int axis = 0; axis < 3; ++axis) {
            vertices[i].child(axes[axis]).text() =
                fmt::to_string(points[i][axis] - source.mesh_origin[axis]).c_str();
        }
    }
    std::ostringstream text;
    document.save(text, "", pugi::format_raw);
    source.bytes = std::move(text).str();
}

}  // namespace raykiln::io::assimp
