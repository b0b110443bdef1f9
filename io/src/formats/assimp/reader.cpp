#include "formats/assimp/reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "byte_reader.h"
#include "files/file_names.h"
#include "files/zip_archive.h"
#include "formats/assimp/helper_process.h"
#include "formats/assimp/zipped_scene.h"
#include "image/udim/tile_names.h"
#include "mesh/placements.h"
#include "mesh/repair.h"
#include "mesh/smooth_by_position.h"
#include "mesh/triangulate.h"
#include "text/lower_case.h"
#include "text/text_lines.h"

namespace raykiln::io::assimp {
namespace {

struct Signature {
    std::string_view format;
    std::string_view bytes;
    std::size_t offset = 0;
};

constexpr auto signatures = std::to_array<Signature>({
    {"3ds", {"\2\0\n\0\0\0\3\0\0\0", 10}, 6},
    {"ac", "AC3Db"},
    {"ase", "*3DSMAX_ASCIIEXPORT"},
    {"blend", "BLENDER"},
    {"cob", "Caligari V"},
    {"hmp", "HMP5"},
    {"hmp", "HMP7"},
    {"iqm", "INTERQUAKEMODEL"},
    {"lwo", "LWO2", 8},
    {"lwo", "LWO3", 8},
    {"lwo", "LWOB", 8},
    {"lxo", "LXOB", 8},
    {"md2", "IDP2"},
    {"md3", "IDP3"},
    {"ms3d", "MS3D000000"},
    {"ter", "TERRAGENTERRAIN"},
    {"x", "xof 03"},
});

/// Empty if the content does not tell.
std::string_view format_by_content(std::string_view bytes) {
    constexpr std::size_t searched = 1024;
    const std::string_view start = without_byte_order_mark(bytes).substr(0, searched);
    for (const Signature& signature : signatures) {
        if (bytes_at(start, signature.offset).starts_with(signature.bytes)) {
            return signature.format;
        }
    }
    const std::string_view first_word = first_word_of(start);
    if (first_word.starts_with("ISO-10303-21") && start.find("'IFC") != std::string_view::npos) {
        return "ifc";
    }
    return first_word.starts_with('<') && start.find("<COLLADA") != std::string_view::npos ? "dae" : "";
}

std::string format_of(std::string_view bytes, const std::filesystem::path& path) {
    const std::string extension = extension_of(path.native());
    const std::string_view found = format_by_content(bytes);
    const bool is_other_name = is_one_of(extension, {"ac3d", "acc", "ask", "prj"});
    return found.empty() || is_other_name ? extension : std::string(found);
}

void require_index(std::size_t index, std::size_t count, std::string_view what, const Report& report) {
    if (index >= count) {
        report.fail(fmt::format("{} index {} is out of range: there are {}", what, index, count));
    }
}

Mesh triangulated(ImportedMesh& source, std::size_t material_count, QuadMarks& quads, Report& report) {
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
            add_polygon(mesh, quads, rest.first(size), source.material, report);
        }
        rest = rest.subspan(size);
    }
    report.warn("dropped a line or point, which has no surface", lines_and_points);
    repair_mesh(mesh, report);
    if (mesh.normals.empty() && source.crease_degrees > 0) {
        smooth_by_position(mesh, source.crease_degrees);
    }
    return mesh;
}

/// Returns the quadrilaterals of each mesh.
std::vector<QuadMarks> add_geometry(Imported& imported, Scene& scene, Report& report) {
    constexpr std::uint32_t no_group = 0xFFFFFFFF;
    std::vector<std::uint32_t> group_of_mesh;
    std::vector<QuadMarks> quads_of_meshes;
    for (ImportedMesh& source : imported.meshes) {
        QuadMarks quads;
        Mesh mesh = triangulated(source, imported.materials.size(), quads, report);
        const auto index = static_cast<std::uint32_t>(scene.meshes.size());
        group_of_mesh.push_back(mesh.triangles.empty() ? no_group : index);
        if (!mesh.triangles.empty()) {
            scene.meshes.push_back(std::move(mesh));
            quads_of_meshes.push_back(std::move(quads));
            scene.groups.push_back({.meshes = {index}});
        }
    }
    for (const ImportedPlacement& placement : imported.placements) {
        require_index(placement.mesh, group_of_mesh.size(), "mesh", report);
        if (const std::uint32_t group = group_of_mesh[placement.mesh]; group != no_group) {
            add_placement(scene.root, group, placement.world_from_mesh, placement.name, report);
        }
    }
    if (scene.root.placements.empty()) {
        report.fail("the file has no faces to render");
    }
    return quads_of_meshes;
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

/// Assimp forgets the textures of objects without faces, and whatever else it has no use for. So every name
/// in the file that ends like a picture of ours is noted, whole and from its last blank.
void note_picture_names(std::string_view bytes, const Report& report) {
    constexpr std::size_t longest_name = 256;
    std::set<std::string_view> names;
    for (std::size_t dot = bytes.find('.'); dot != std::string_view::npos; dot = bytes.find('.', dot + 1)) {
        const std::string ending = lower_case(std::string(bytes.substr(dot + 1, 4)));
        const std::size_t length = ending == "jpeg" ? 4 : 3;
        if (!is_one_of(ending.substr(0, length), {"png", "jpg", "jpeg", "exr"})) {
            continue;
        }
        std::size_t start = dot;
        while (start > 0 && dot - start < longest_name &&
               static_cast<unsigned char>(bytes[start - 1]) >= ' ' && bytes[start - 1] != '"' &&
               bytes[start - 1] != '>') {
            --start;
        }
        const std::string_view name = bytes.substr(start, dot + 1 + length - start);
        names.insert({name, name.substr(name.rfind(' ') + 1)});
    }
    NamedFiles files(report);
    for (const std::string_view name : names) {
        files.note(std::string(name));
    }
}

void add_materials(const Imported& imported, Scene& scene, Report& report) {
    NamedFiles files(report);
    for (const std::string& name : imported.named_files) {
        files.note(locate_texture(files, {}, name));
    }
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
    Scene scene{.format = format_of(bytes, report.path())};
    Imported imported =
        is_zip(bytes) ? import_zipped_scene(bytes, report)
                      : import_in_helper(bytes, report.path().stem().string() + "." + scene.format, report);
    scene.up_axis = imported.up_axis;
    const std::vector<QuadMarks> quads = add_geometry(imported, scene, report);
    add_materials(imported, scene, report);
    generate_tangents(scene, quads);
    note_picture_names(bytes, report);
    if (!imported.cameras.empty() || !imported.lights.empty()) {
        add_cameras_and_lights(imported.cameras, imported.lights, placed_bounds(scene), scene, report);
    }
    return scene;
}

}  // namespace raykiln::io::assimp
