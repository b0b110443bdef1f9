#include "formats/3mf/mesh.h"

#include <fmt/format.h>

#include <array>
#include <map>
#include <utility>

#include "formats/3mf/painting.h"
#include "mesh/local_origin.h"
#include "mesh/repair.h"

namespace raykiln::io::threemf {
namespace {

struct StyledTriangle {
    Triangle points{};
    std::uint32_t material = 0;
    /// Null where a corner has neither a colour nor texture coordinates.
    std::array<const Property*, 3> corners{};
};

/// Makes a vertex of each pair of a point and a property that the triangles use.
Mesh mesh_of_styled(std::span<const V3f> points, std::span<const StyledTriangle> triangles) {
    constexpr std::uint32_t none = 0xFFFFFFFF;
    std::vector<std::uint32_t> plain_vertices(points.size(), none);
    std::map<std::pair<std::uint32_t, const Property*>, std::uint32_t> styled_vertices;
    Mesh mesh;
    for (const StyledTriangle& source : triangles) {
        Triangle& triangle = mesh.triangles.emplace_back();
        mesh.materials.push_back(source.material);
        for (std::size_t i = 0; i < 3; ++i) {
            const std::uint32_t point = source.points[i];
            std::uint32_t& vertex =
                source.corners[i] == nullptr
                    ? plain_vertices[point]
                    : styled_vertices.try_emplace({point, source.corners[i]}, none).first->second;
            if (vertex == none) {
                vertex = static_cast<std::uint32_t>(mesh.positions.size());
                mesh.positions.push_back(points[point]);
            }
            triangle[i] = vertex;
        }
    }
    for (const auto& [corner, vertex] : styled_vertices) {
        if (const std::optional<Rgba>& color = corner.second->color) {
            mesh.colors.resize(mesh.positions.size(), Rgba(1));
            mesh.colors[vertex] = {color->r, color->g, color->b, 1};
        }
        if (const std::optional<V2f>& uv = corner.second->uv) {
            mesh.uvs.resize(mesh.positions.size(), V2f(0));
            mesh.uvs[vertex] = *uv;
        }
    }
    return mesh;
}

class MeshElementReader {
public:
    MeshElementReader(const XmlPart& part, pugi::xml_node mesh, const MeshStyle& style,
                      MaterialTable& materials, Report& report)
        : part_(part),
          mesh_(mesh),
          style_(style),
          materials_(materials),
          report_(report),
          object_group_(part.optional_index(mesh.parent(), "pid")),
          object_index_(part.optional_index(mesh.parent(), "pindex").value_or(0)) {}

    LocalMesh read() {
        for (const pugi::xml_node vertex : children_named(child_named(mesh_, "vertices"), "vertex")) {
            points_.emplace_back(part_.number(vertex, "x"), part_.number(vertex, "y"),
                                 part_.number(vertex, "z"));
        }
        listed_points_ = points_.size();
        read_triangles();
        if (cutter_.has_cut()) {
            close_cracks();
        }
        const LocalPoints local = to_local_points(points_);
        LocalMesh result{mesh_of_styled(local.points, triangles_), local.origin};
        repair_mesh(result.mesh, report_);
        return result;
    }

private:
    void read_triangles() {
        const std::map<std::uint32_t, TriangleRange>& ranges = style_.settings.ranges;
        const TriangleRange* range = nullptr;
        bool range_is_solid = true;
        std::uint32_t number = 0;
        for (const pugi::xml_node triangle : children_named(child_named(mesh_, "triangles"), "triangle")) {
            if (const auto starting = ranges.find(number); starting != ranges.end()) {
                range = &starting->second;
                range_is_solid = is_solid(range->volume, report_);
            }
            const bool is_in_range = range != nullptr && number <= range->last;
            if (!is_in_range || range_is_solid) {
                add_triangle(triangle, is_in_range && range->volume.filament > 0 ? range->volume.filament
                                                                                 : style_.filament);
            }
            ++number;
        }
    }

    void add_triangle(pugi::xml_node element, std::uint32_t filament) {
        StyledTriangle triangle{{point(element, "v1"), point(element, "v2"), point(element, "v3")}};
        if (!take_properties(element, triangle)) {
            triangle.material = material_of_filament(filament);
        }
        const std::optional<std::vector<PaintedPiece>> pieces = painted_pieces(element, triangle.points);
        if (!pieces) {
            triangles_.push_back(triangle);
            return;
        }
        for (const PaintedPiece& piece : *pieces) {
            triangles_.push_back(
                {piece.vertices, material_of_filament(piece.filament > 0 ? piece.filament : filament)});
        }
    }

    [[nodiscard]] std::uint32_t point(pugi::xml_node triangle, std::string_view attribute) const {
        const std::uint32_t index = part_.index(triangle, attribute);
        if (index >= listed_points_) {
            part_.fail(triangle,
                       fmt::format("vertex index {} is out of range: there are {}", index, listed_points_));
        }
        return index;
    }

    /// False if neither the triangle nor its object has any.
    bool take_properties(pugi::xml_node element, StyledTriangle& triangle) {
        const std::optional<std::uint32_t> own_group = part_.optional_index(element, "pid");
        const std::optional<std::uint32_t> own_index = part_.optional_index(element, "p1");
        const std::optional<std::uint32_t> group =
            own_group && (own_index || !object_group_) ? own_group : object_group_;
        if (!group) {
            return false;
        }
        const std::uint32_t first = own_index.value_or(object_index_);
        const std::array indices{first, part_.optional_index(element, "p2").value_or(first),
                                 part_.optional_index(element, "p3").value_or(first)};
        std::array<const Property*, 3> corners{};
        for (std::size_t i = 0; i < 3; ++i) {
            corners[i] = find_property(style_.properties, *group, indices[i], report_);
            if (corners[i] == nullptr) {
                return false;
            }
        }
        triangle.material = corners[0]->material;
        if (corners[0]->color || corners[0]->uv) {
            triangle.corners = corners;
        }
        return true;
    }

    std::optional<std::vector<PaintedPiece>> painted_pieces(pugi::xml_node element, const Triangle& points) {
        std::string_view code = attribute_of(element, "paint_color");
        code = code.empty() ? attribute_of(element, "mmu_segmentation") : code;
        if (code.empty()) {
            return std::nullopt;
        }
        if (style_.filament_colors.empty()) {
            report_.warn("ignored the paint on a triangle, since the file does not list its filaments");
            return std::nullopt;
        }
        std::optional<std::vector<PaintedPiece>> pieces = cutter_.cut(points, code);
        if (!pieces) {
            report_.warn("ignored the paint on a triangle, since its code is damaged");
        }
        return pieces;
    }

    /// Slicers print with the first filament unless they are told of another that they have.
    std::uint32_t material_of_filament(std::uint32_t filament) {
        filament = filament >= 1 && filament <= style_.filament_colors.size() ? filament : 1;
        const auto [entry, is_new] = material_of_filament_.try_emplace(filament);
        if (is_new && style_.filament_colors.empty()) {
            entry->second = materials_.plain();
        } else if (is_new) {
            const Rgb& color = style_.filament_colors[filament - 1];
            entry->second =
                materials_.colored(fmt::format("Filament {}", filament), {color.x, color.y, color.z, 1});
        }
        return entry->second;
    }

    void close_cracks() {
        for (const StyledTriangle& triangle : std::exchange(triangles_, {})) {
            if (triangle.corners[0] != nullptr) {
                triangles_.push_back(triangle);
                continue;
            }
            for (const Triangle& piece : cutter_.joined_to_neighbours(triangle.points)) {
                triangles_.push_back({piece, triangle.material});
            }
        }
    }

    const XmlPart& part_;
    pugi::xml_node mesh_;
    const MeshStyle& style_;
    MaterialTable& materials_;
    Report& report_;
    std::optional<std::uint32_t> object_group_;
    std::uint32_t object_index_;
    /// Those that the file lists, and then those of the paint.
    std::vector<V3d> points_;
    std::size_t listed_points_ = 0;
    PaintCutter cutter_{points_};
    std::vector<StyledTriangle> triangles_;
    std::map<std::uint32_t, std::uint32_t> material_of_filament_;
};

}  // namespace

bool is_solid(const Volume& volume, Report& report) {
    if (volume.role == Volume::Role::negative) {
        report.warn("left out a negative part, and did not cut it from its object as the slicer would");
    }
    return volume.role == Volume::Role::solid;
}

LocalMesh read_mesh(const XmlPart& part, pugi::xml_node mesh, const MeshStyle& style,
                    MaterialTable& materials, Report& report) {
    return MeshElementReader(part, mesh, style, materials, report).read();
}

}  // namespace raykiln::io::threemf
