#include "formats/viewbsp/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "formats/viewbsp/mapping.h"
#include "formats/viewbsp/materials.h"
#include "formats/viewbsp/tree.h"
#include "mesh/local_origin.h"
#include "mesh/smooth.h"
#include "mesh/t_junctions.h"
#include "raykiln/scene/internal/origin.h"
#include "text/lower_case.h"
#include "text/text_lines.h"

namespace raykiln::io::viewbsp {
namespace {

/// How far a vertex that the file puts on an edge or a plane may be off it.
double tolerance_of(const Document& document) {
    Box3d bounds;
    for (const V3d& vertex : document.vertices) {
        bounds.extendBy(vertex);
    }
    // The compiler writes six decimals, whatever the size. A tiny model made by hand has more.
    constexpr double six_decimals = 4e-6;
    return std::min(six_decimals, bounds.size().length() * (document.is_compiled ? 2e-3 : 1e-5));
}

bool is_warped_quadrilateral(const Document& document, const std::vector<std::uint32_t>& corners,
                             double tolerance) {
    if (corners.size() != 4) {
        return false;
    }
    const auto from_first = [&](std::size_t i) {
        return document.vertices[corners[i]] - document.vertices[corners[0]];
    };
    const V3d normal = from_first(1).cross(from_first(2));
    const V3d other_normal = from_first(2).cross(from_first(3));
    constexpr double folded_back = -0.99;  // The cosine for a concave outline that is flat but for rounding.
    return std::abs(normal.dot(from_first(3))) >
               tolerance * std::max(normal.length(), other_normal.length()) &&
           normal.normalized().dot(other_normal.normalized()) > folded_back;
}

class MeshBuilder {
public:
    /// The meshes are measured from `origin`.
    MeshBuilder(const Document& document, const V3d& origin, Scene& scene, Report& report)
        : document_(document),
          origin_(origin),
          scene_(scene),
          report_(report),
          materials_(document, scene, report),
          tolerance_(tolerance_of(document)) {}

    void build() {
        warn_of_uneven_counts();
        const std::vector<std::vector<Correspondence>> correspondences =
            correspondences_of_faces(document_, report_);
        for (std::size_t face = 0; face < document_.faces.size(); ++face) {
            list_polygons(face, correspondences[face]);
        }

        std::vector<V3d> centred;
        centred.reserve(document_.vertices.size());
        for (const V3d& vertex : document_.vertices) {
            centred.emplace_back(vertex - document_.origin);
        }
        close_t_junctions(to_local_points(centred).points, outlines_, tolerance_, report_);

        for (std::size_t i = 0; i < outlines_.size(); ++i) {
            add_outline(outlines_[i], shadings_[i]);
        }
        // Imported VRML is all "smooth", cubes too.
        constexpr double crease_degrees = 50;
        smooth_normals(smooth_, std::move(smooth_vertices_), crease_degrees);
        for (Mesh* mesh : {&faceted_, &smooth_}) {
            if (!mesh->triangles.empty()) {
                scene_.root.meshes.push_back(static_cast<std::uint32_t>(scene_.meshes.size()));
                scene_.meshes.push_back(std::move(*mesh));
            }
        }
    }

private:
    struct FaceShading {
        std::uint32_t material = 0;
        bool is_smooth = false;
        std::optional<TextureMapping> mapping{};
        Imath::V2d texture_size{1, 1};
    };

    void warn_of_uneven_counts() {
        const std::size_t faces = document_.faces.size();
        const std::size_t described = document_.properties.size();
        if (described < faces) {
            report_.warn_on_line(
                document_.faces[described].line,
                fmt::format("#faceproperties ends after {} of {} faces, so the rest are grey", described,
                            faces));
        } else if (described > faces) {
            report_.warn_on_line(document_.properties[faces].line,
                                 fmt::format("ignored #faceproperties beyond those of the {} faces", faces));
        }
    }

    void list_polygons(std::size_t face, std::vector<Correspondence> corners) {
        const FaceShading shading = shading_of(face, corners);
        for (const std::uint32_t polygon : document_.faces[face].indices) {
            const std::vector<std::uint32_t>& v = document_.polygons[polygon].indices;
            if (!document_.is_compiled && is_warped_quadrilateral(document_, v, tolerance_)) {
                list_polygon({v[0], v[1], v[2]}, shading);
                const bool has_own_mapping = corners.size() == 4;
                if (has_own_mapping) {
                    corners.erase(corners.begin() + 1);
                }
                list_polygon({v[2], v[3], v[0]}, has_own_mapping ? shading_of(face, corners) : shading);
            } else {
                list_polygon(v, shading);
            }
        }
    }

    void list_polygon(Outline clockwise, const FaceShading& shading) {
        std::reverse(clockwise.begin() + 1, clockwise.end());
        outlines_.push_back(std::move(clockwise));
        shadings_.push_back(shading);
    }

    FaceShading shading_of(std::size_t face, const std::vector<Correspondence>& corners) {
        if (face >= document_.properties.size()) {
            constexpr float middle_grey = 0.735F;
            return {.material = materials_.material_of({.color = Rgb(middle_grey)}, nullptr)};
        }
        const FaceProperties& properties = document_.properties[face];
        FaceShading shading{.is_smooth = properties.shade == Shade::smooth};
        const TextureRecord* const texture = materials_.texture_of(properties);
        if (texture != nullptr && !corners.empty()) {
            shading.mapping = TextureMapping::through({corners[0], corners[1], corners[2]}, tolerance_);
            shading.texture_size = texture->size;
            if (!shading.mapping) {
                report_.warn_on_line(
                    properties.line,
                    "a face's three correspondence points are collinear, so it is left untextured");
            }
        }
        shading.material = materials_.material_of(properties, shading.mapping ? texture : nullptr);
        return shading;
    }

    void add_outline(const Outline& outline, const FaceShading& shading) {
        Mesh& mesh = shading.is_smooth ? smooth_ : faceted_;
        Outline corners(outline.size());
        std::iota(corners.begin(), corners.end(), static_cast<std::uint32_t>(mesh.positions.size()));
        for (std::size_t i = 0; i < outline.size(); ++i) {
            const V3d& point = document_.vertices[outline[i]];
            mesh.positions.emplace_back(document_.placed(point) - origin_);
            if (shading.is_smooth) {
                smooth_vertices_.push_back({outline[i], corners[i]});
            } else if (!scene_.textures.empty()) {
                const Imath::V2d uv =
                    shading.mapping ? shading.mapping->texel_at(point) / shading.texture_size : Imath::V2d(0);
                mesh.uvs.emplace_back(uv.x, 1 - uv.y);
            }
        }
        add_seamed_polygon(mesh, corners, shading.material, report_);
    }

    const Document& document_;
    V3d origin_;
    Scene& scene_;
    Report& report_;
    Materials materials_;
    double tolerance_;
    std::vector<Outline> outlines_;
    std::vector<FaceShading> shadings_;
    Mesh faceted_;
    /// No smooth face has a texture.
    Mesh smooth_;
    std::vector<SmoothVertex> smooth_vertices_;
};

std::vector<PolygonCorners> polygons_of(const Document& document) {
    std::vector<PolygonCorners> polygons;
    for (const IndexList& polygon : document.polygons) {
        PolygonCorners& corners = polygons.emplace_back();
        for (const std::uint32_t vertex : polygon.indices) {
            corners.emplace_back(document.placed(document.vertices[vertex]));
        }
        std::reverse(corners.begin(), corners.end());
    }
    return polygons;
}

Scene scene_of(const Document& document, const std::vector<PolygonCorners>& polygons, const V3d& origin,
               Report& report) {
    Scene scene{.emitters_are_decoration = true, .bsp = read_tree(document, polygons, report)};
    MeshBuilder(document, origin, scene, report).build();
    place_root_meshes(scene, origin);
    return scene;
}

}  // namespace

bool recognises_aod(std::string_view bytes) {
    return lower_case(std::string(first_word_of(bytes))) == "#aod";
}

bool recognises_bsp(std::string_view bytes) {
    return lower_case(std::string(first_word_of(bytes))) == "#bsp";
}

Scene read_with_polygons(std::string_view bytes, Report& report, std::vector<PolygonCorners>& polygons) {
    const Document document = parse(bytes, report);
    polygons = polygons_of(document);
    return scene_of(document, polygons, V3d(0), report);
}

Scene read(std::string_view bytes, Report& report) {
    const Document document = parse(bytes, report);
    std::vector<V3d> placed(document.vertices.size());
    std::ranges::transform(document.vertices, placed.begin(),
                           [&](const V3d& vertex) { return document.placed(vertex); });
    return scene_of(document, polygons_of(document), local_origin(placed), report);
}

}  // namespace raykiln::io::viewbsp
