#include "assimp/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "assimp/child_process.h"
#include "assimp/import.h"
#include "image/udim/tile_names.h"
#include "mesh/repair.h"
#include "mesh/triangulate.h"
#include "node_tree.h"
#include "raykiln/scene/placement.h"
#include "text.h"
#include "text_lines.h"

namespace raykiln::io::assimp {
namespace {

/// Empty if the content does not tell.
std::string_view format_by_content(std::string_view bytes) {
    constexpr std::size_t searched = 1024;
    const std::string_view start = without_byte_order_mark(bytes).substr(0, searched);
    if (start.starts_with("Kaydara FBX Binary") || start.starts_with("; FBX ")) {
        return "fbx";
    }
    const std::size_t first = start.find_first_not_of(" \t\r\n");
    if (first != std::string_view::npos && start[first] == '<' &&
        start.find("<COLLADA") != std::string_view::npos) {
        return "dae";
    }
    return "";
}

void require_index(std::size_t index, std::size_t count, std::string_view what, const Report& report) {
    if (index >= count) {
        report.fail(fmt::format("{} index {} is out of range: there are {}", what, index, count));
    }
}

Mesh triangulated(ImportedMesh& source, std::size_t material_count, Report& report) {
    Mesh mesh = std::move(source.vertices);
    require_index(source.material, material_count, "material", report);
    for (const std::uint32_t corner : source.corners) {
        require_index(corner, mesh.positions.size(), "vertex", report);
    }
    std::span<const std::uint32_t> rest = source.corners;
    std::size_t lines_and_points = 0;
    for (const std::uint32_t size : source.face_sizes) {
        require_index(size, rest.size() + 1, "corner", report);
        if (size < 3) {
            ++lines_and_points;
        } else {
            add_polygon(mesh, rest.first(size), source.material, report);
        }
        rest = rest.subspan(size);
    }
    report.warn("dropped a line or point, which has no surface", lines_and_points);
    repair_mesh(mesh, report);
    return mesh;
}

void add_geometry(Imported& imported, Scene& scene, Report& report) {
    constexpr std::uint32_t no_group = 0xFFFFFFFF;
    std::vector<std::uint32_t> group_of_mesh;
    for (ImportedMesh& source : imported.meshes) {
        Mesh mesh = triangulated(source, imported.materials.size(), report);
        const auto index = static_cast<std::uint32_t>(scene.meshes.size());
        group_of_mesh.push_back(mesh.triangles.empty() ? no_group : index);
        if (!mesh.triangles.empty()) {
            scene.meshes.push_back(std::move(mesh));
            scene.groups.push_back({.meshes = {index}});
        }
    }
    for (const ImportedPlacement& placement : imported.placements) {
        require_index(placement.mesh, group_of_mesh.size(), "mesh", report);
        if (!is_matrix_within_range(placement.world_from_mesh) || is_singular(placement.world_from_mesh)) {
            report.warn("dropped a placement whose matrix is singular or out of range");
        } else if (group_of_mesh[placement.mesh] != no_group) {
            scene.root.placements.push_back({group_of_mesh[placement.mesh], M44f(placement.world_from_mesh)});
        }
    }
    if (scene.root.placements.empty()) {
        report.fail("the file has no faces to render");
    }
}

MaterialMap map_of_image(const ImportedImage& image, NamedFiles& files, const Report& report) {
    if (image.embedded.empty()) {
        return {.source = {locate_texture(files, {}, image.name)}};
    }
    if (image.width == 0) {
        return {.source = {image.name, image.embedded}};
    }
    const std::size_t height = image.embedded.size() / 4 / image.width;
    if (std::max<std::size_t>(image.width, height) > max_texture_side) {
        report.fail(fmt::format("the texture {}: {} x {} is more than the limit of {} on a side",
                                quote(image.name), image.width, height, max_texture_side));
    }
    return {.source = {image.name},
            .image = std::make_shared<const Image>(
                Image{static_cast<int>(image.width), static_cast<int>(height), 4,
                      std::vector<std::uint8_t>(image.embedded.begin(), image.embedded.end())})};
}

void add_materials(const Imported& imported, Scene& scene, Report& report) {
    NamedFiles files(report);
    std::vector<MaterialMap> images;
    images.reserve(imported.images.size());
    for (const ImportedImage& image : imported.images) {
        images.push_back(map_of_image(image, files, report));
    }
    std::vector<MappedMaterial> materials;
    materials.reserve(imported.materials.size());
    for (const Material& material : imported.materials) {
        materials.push_back({material});
    }
    for (const ImportedMap& source : imported.maps) {
        require_index(source.material, materials.size(), "material", report);
        require_index(source.image, images.size(), "image", report);
        MaterialMap& map = materials[source.material].maps[source.role] = images[source.image];
        map.texture = {.wrap_u = source.wrap_u, .wrap_v = source.wrap_v, .second_uvs = source.second_uvs};
    }
    add_mapped_materials(materials, scene, report);
}

}  // namespace

bool recognises(std::string_view bytes) { return !format_by_content(bytes).empty(); }

Scene read(std::string_view bytes, Report& report) {
    Scene scene{.format = std::string(format_by_content(bytes))};
    if (scene.format.empty()) {
        scene.format = lower_case(report.path().extension().string()).substr(1);
    }
    Imported imported;
    try {
        imported = unpack(
            run_in_child_process([&] { return pack(import_file(bytes, report.path(), scene.format)); }));
    } catch (const std::runtime_error& error) {
        report.fail(fmt::format("Assimp cannot read it: {}", error.what()));
    }
    for (const std::string& warning : imported.warnings) {
        report.warn(warning);
    }
    scene.up_axis = imported.up_axis;
    add_geometry(imported, scene, report);
    add_materials(imported, scene, report);
    if (!imported.cameras.empty() || !imported.lights.empty()) {
        add_stage(imported.cameras, imported.lights, placed_bounds(scene), scene, report);
    }
    return scene;
}

}  // namespace raykiln::io::assimp
