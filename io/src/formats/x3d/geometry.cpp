#include "formats/x3d/geometry.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>
#include <span>

#include "conventions/srgb.h"
#include "formats/x3d/faces.h"
#include "mesh/primitives.h"
#include "mesh/repair.h"
#include "mesh/smooth_by_position.h"
#include "mesh/triangulate.h"

namespace raykiln::io::x3d {
namespace {

std::optional<Mesh> solid_of(const Node& node) {
    const auto length = [&](std::string_view field, double fallback) {
        return static_cast<float>(node.number(field, fallback));
    };
    if (node.type == "Box") {
        return make_box(node.vector("size", V3d(2)));
    }
    if (node.type == "Sphere") {
        return make_sphere(length("radius", 1));
    }
    if (node.type != "Cone" && node.type != "Cylinder") {
        return std::nullopt;
    }
    const float radius = length(node.type == "Cone" ? "bottomRadius" : "radius", 1);
    return make_frustum({radius, node.type == "Cone" ? 0 : radius, length("height", 2),
                         node.flag("side", true), node.flag("bottom", true), node.flag("top", true)});
}

/// One kind of value that the corners of a geometry have, and how they pick theirs.
struct CornerValues {
    std::span<const V3f> values{};
    std::string_view index_field{};
    bool is_per_vertex = true;
    /// Without these, the values follow the points or the faces.
    std::vector<std::int32_t> indices{};

    [[nodiscard]] std::size_t index_at(const Faces::Corner& corner, std::size_t face,
                                       const Node& node) const {
        std::int64_t index = is_per_vertex ? corner.point : static_cast<std::int64_t>(face);
        if (!indices.empty()) {
            const std::size_t slot = is_per_vertex ? corner.slot : face;
            index = slot < indices.size() ? indices[slot] : -1;
        }
        if (index < 0 || index >= std::ssize(values)) {
            node.fail(fmt::format("{} {} is out of range: there are {}", index_field, index, values.size()));
        }
        return static_cast<std::size_t>(index);
    }
};

/// Points, normals, colours and texture coordinates.
using AllCornerValues = std::array<CornerValues, 4>;

/// Corners that agree in all their values are one vertex, if faces may share any.
Mesh mesh_of_faces(const Node& node, const Faces& faces, const AllCornerValues& lists, bool shares_vertices,
                   Report& report) {
    const auto& [points, normals, colors, uvs] = lists;
    const bool is_counter_clockwise = node.flag("ccw", true);
    Mesh mesh;
    std::map<std::array<std::size_t, 4>, std::uint32_t> vertex_of_indices;
    std::vector<std::uint32_t> vertices;
    auto corner = faces.corners.begin();
    for (std::size_t face = 0; face < faces.sizes.size(); ++face) {
        vertices.clear();
        if (!shares_vertices) {
            vertex_of_indices.clear();
        }
        for (; vertices.size() < faces.sizes[face]; ++corner) {
            std::array<std::size_t, 4> at{};
            for (std::size_t i = 0; i < lists.size(); ++i) {
                at[i] = i > 0 && lists[i].values.empty() ? 0 : lists[i].index_at(*corner, face, node);
            }
            const auto [entry, is_new] = vertex_of_indices.try_emplace(at, mesh.positions.size());
            vertices.push_back(entry->second);
            if (!is_new) {
                continue;
            }
            mesh.positions.push_back(points.values[at[0]]);
            if (!normals.values.empty()) {
                mesh.normals.push_back(normals.values[at[1]]);
            }
            if (!colors.values.empty()) {
                const Rgb color = decode_srgb(Rgb(colors.values[at[2]]));
                mesh.colors.emplace_back(color.x, color.y, color.z, 1);
            }
            if (!uvs.values.empty()) {
                mesh.uvs.emplace_back(uvs.values[at[3]].x, uvs.values[at[3]].y);
            }
        }
        if (vertices.size() > 3 && vertices.front() == vertices.back()) {
            vertices.pop_back();
        }
        if (!is_counter_clockwise) {
            std::ranges::reverse(vertices);
        }
        add_polygon(mesh, vertices, 0, report);
    }
    return mesh;
}

/// The default: u runs from 0 to 1 along the longest side of the bounds, and v along the next at that scale.
void project_uvs(Mesh& mesh) {
    Imath::Box3f bounds;
    for (const V3f& position : mesh.positions) {
        bounds.extendBy(position);
    }
    const V3f size = bounds.size();
    std::array axes{0, 1, 2};
    std::ranges::stable_sort(axes, [&](int a, int b) { return size[a] > size[b]; });
    for (const V3f& position : mesh.positions) {
        const V3f scaled = (position - bounds.min) / size[axes[0]];
        mesh.uvs.emplace_back(scaled[axes[0]], scaled[axes[1]]);
    }
}

}  // namespace

const LocalPoints& GeometryReader::values_of(const Node* node) {
    const auto [entry, is_new] = values_.try_emplace(node);
    if (is_new && node != nullptr && node->type.starts_with("Coordinate")) {
        entry->second = to_local_points(node->vectors("point"));
    } else if (is_new && node != nullptr) {
        const std::vector<V3d> values = node->type == "Normal"      ? node->vectors("vector")
                                        : node->type == "Color"     ? node->vectors("color")
                                        : node->type == "ColorRGBA" ? node->vectors("color", 4)
                                                                    : node->vectors("point", 2);
        entry->second.points.assign(values.begin(), values.end());
    }
    return entry->second;
}

std::optional<GeometryReader::Result> GeometryReader::read_faces(const Node& geometry, bool needs_uvs) {
    const LocalPoints& coordinates = values_of(geometry.child({"Coordinate", "CoordinateDouble"}));
    const std::optional<Faces> faces = faces_of(geometry, coordinates.points.size(), budget_);
    if (!faces) {
        return std::nullopt;
    }
    budget_.take(faces->corners.size() / 3, report_);
    const LocalPoints own_points = to_local_points(faces->points);
    const LocalPoints& points = faces->points.empty() ? coordinates : own_points;
    const std::vector<V3f> own_uvs(faces->uvs.begin(), faces->uvs.end());
    const std::vector<V3f>& listed_uvs = values_of(geometry.child({"TextureCoordinate"})).points;
    AllCornerValues lists{
        CornerValues{points.points, "coordIndex"},
        {values_of(geometry.child({"Normal"})).points, "normalIndex", geometry.flag("normalPerVertex", true)},
        {values_of(geometry.child({"Color", "ColorRGBA"})).points, "colorIndex",
         geometry.flag("colorPerVertex", true)},
        {listed_uvs.empty() ? own_uvs : listed_uvs, "texCoordIndex"}};
    for (CornerValues& list : std::span(lists).subspan(1)) {
        list.indices = geometry.integers(list.index_field);
    }
    // Sets of triangles have no angle, and are smooth wherever they share points.
    const bool is_smooth_by_default =
        geometry.type.find("Triangle") != std::string::npos && lists[1].is_per_vertex;
    const double crease_degrees =
        lists[1].values.empty() ? geometry.angle("creaseAngle", 0) * 180 / std::numbers::pi : 0;
    Result result{mesh_of_faces(geometry, *faces, lists, !(crease_degrees > 0), report_), points.origin};
    repair_mesh(result.mesh, report_);
    if (crease_degrees > 0) {
        smooth_by_position(result.mesh, crease_degrees);
    } else if (is_smooth_by_default && result.mesh.normals.empty()) {
        std::vector<SmoothVertex> vertices;
        for (std::uint32_t i = 0; i < result.mesh.positions.size(); ++i) {
            vertices.push_back({i, i});
        }
        smooth_normals(result.mesh, std::move(vertices));
    }
    if (needs_uvs && result.mesh.uvs.empty()) {
        project_uvs(result.mesh);
    }
    return result;
}

std::optional<GeometryReader::Result> GeometryReader::read(const Node& geometry, bool needs_uvs) {
    std::optional<Mesh> solid = solid_of(geometry);
    if (!solid) {
        return read_faces(geometry, needs_uvs);
    }
    budget_.take(solid->triangles.size(), report_);
    solid->materials.resize(solid->triangles.size());
    repair_mesh(*solid, report_);
    return Result{std::move(*solid)};
}

}  // namespace raykiln::io::x3d
