#include "formats/ply/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "files/named_files.h"
#include "formats/ply/contents.h"
#include "formats/ply/header.h"
#include "image/material_maps.h"
#include "image/udim/tile_names.h"
#include "mesh/local_origin.h"
#include "mesh/points_and_lines.h"
#include "mesh/triangulate.h"
#include "mesh/unshare_vertices.h"

namespace raykiln::io::ply {
namespace {

/// A mesh has colours and texture coordinates only on vertices, so faces that have them share none.
void give_each_corner_a_vertex(Mesh& mesh, Faces& faces) {
    unshare_vertices(mesh, faces.corners);
    if (!faces.corner_uvs.empty()) {
        mesh.uvs = std::move(faces.corner_uvs);
    }
    for (std::size_t face = 0; face < faces.colors.size(); ++face) {
        mesh.colors.insert(mesh.colors.end(), faces.sizes[face], faces.colors[face]);
    }
}

Mesh drawing_of(const Mesh& vertices, std::span<const std::uint32_t> ends, Report& report) {
    PointsAndLines part = PointsAndLines::all_points(ends.empty() ? vertices.positions.size() : 0);
    for (std::size_t i = 0; i < ends.size(); i += 2) {
        part.lines.push_back({ends[i], ends[i + 1]});
    }
    DrawingScale scale;
    scale.add(vertices.positions);
    scale.add(part);
    return draw_points_and_lines(vertices, std::move(part), 0, scale, report);
}

Mesh mesh_of(Mesh mesh, Faces faces, bool are_lines, Report& report) {
    if (!mesh.colors.empty()) {
        faces.colors.clear();
    }
    if (!faces.colors.empty() || !faces.corner_uvs.empty()) {
        give_each_corner_a_vertex(mesh, faces);
    }
    if (are_lines || faces.sizes.empty()) {
        return drawing_of(mesh, faces.corners, report);
    }
    mesh.triangles.reserve(faces.corners.size() / 3);
    std::span<const std::uint32_t> rest = faces.corners;
    for (std::size_t face = 0; face < faces.sizes.size(); ++face) {
        add_polygon(mesh, rest.first(faces.sizes[face]), faces.textures.empty() ? 0 : faces.textures[face],
                    report);
        rest = rest.subspan(faces.sizes[face]);
    }
    return mesh;
}

/// Whitens all vertices but those of the faces with that material.
void keep_colors_of(std::uint32_t material, Mesh& mesh) {
    std::vector<Rgba> colors(mesh.colors.size(), Rgba(1));
    for (std::size_t i = 0; i < mesh.triangles.size() && !colors.empty(); ++i) {
        for (const std::uint32_t vertex : mesh.triangles[i]) {
            if (mesh.materials[i] == material) {
                colors[vertex] = mesh.colors[vertex];
            }
        }
    }
    mesh.colors = std::move(colors);
}

/// A scan's texture and its vertex colours show the same thing, so they must not multiply.
void add_scan_materials(std::span<const std::string_view> texture_files, Scene& scene, Report& report) {
    Mesh& mesh = scene.meshes.front();
    NamedFiles files(report);
    const auto untextured = static_cast<std::uint32_t>(texture_files.size());
    const bool has_untextured = std::ranges::find(mesh.materials, untextured) != mesh.materials.end();
    std::vector<MappedMaterial> materials(
        std::max<std::size_t>(texture_files.size() + (has_untextured ? 1 : 0), 1));
    std::vector<std::string> names;
    for (const std::string_view name : texture_files) {
        if (mesh.uvs.empty()) {
            files.note(locate_texture(files, {}, std::string(name)));
        } else {
            names.push_back(locate_texture(files, {}, std::string(name)));
        }
    }
    const bool is_textured =
        std::ranges::any_of(names, [&](const std::string& name) { return has_texture(files, name); });
    if (is_textured && has_untextured) {
        keep_colors_of(untextured, mesh);
    } else if (is_textured) {
        mesh.colors.clear();
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (is_textured || mesh.colors.empty()) {
            materials[i].maps[MapRole::color].source.name = names[i];
        } else {
            report.warn(fmt::format("the texture {} is {}, so the vertex colours are shown", quote(names[i]),
                                    files.why_absent(names[i])));
        }
    }
    for (MappedMaterial& mapped : materials) {
        if (!mesh.colors.empty() || !mapped.maps.empty()) {
            mapped.material.base_color.factor = Rgb(1);
        }
    }
    add_mapped_materials(materials, scene, report);
}

}  // namespace

bool recognises(std::string_view bytes) { return has_signature(bytes); }

Scene read(std::string_view bytes, Report& report) {
    Contents contents = read_contents(bytes, report);
    Scene scene{.root = {.meshes = {0}}};
    scene.meshes.push_back(
        mesh_of(std::move(contents.vertices), std::move(contents.faces), contents.are_lines, report));
    add_scan_materials(contents.texture_files, scene, report);
    place_root_meshes(scene, contents.origin);
    return scene;
}

}  // namespace raykiln::io::ply
