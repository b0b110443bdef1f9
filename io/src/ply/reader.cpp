#include "ply/reader.h"

#include <assimp/scene.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <utility>

#include "image/material_maps.h"
#include "mesh/triangulate.h"
#include "ply/header.h"
#include "ply/subset.h"

namespace raykiln::io::ply {
namespace {

void add_vertex(Mesh& mesh, const aiMesh& source, const Subset& subset, unsigned i) {
    mesh.positions.emplace_back(source.mVertices[i].x, source.mVertices[i].y, source.mVertices[i].z);
    if (source.HasNormals()) {
        mesh.normals.emplace_back(source.mNormals[i].x, source.mNormals[i].y, source.mNormals[i].z);
    }
    if (source.HasTextureCoords(0) && subset.corner_uvs.empty()) {
        mesh.uvs.emplace_back(source.mTextureCoords[0][i].x, source.mTextureCoords[0][i].y);
    }
    if (!subset.vertex_colors.empty()) {
        mesh.colors.push_back(subset.vertex_colors[i]);
    }
}

Mesh convert_mesh(const aiMesh& source, const Subset& subset, Report& report) {
    Mesh mesh{.uvs = subset.corner_uvs};
    const bool has_face_colors = subset.vertex_colors.empty() && !subset.face_colors.empty();
    const bool shares_vertices = !has_face_colors && subset.corner_uvs.empty();
    for (unsigned i = 0; shares_vertices && i < source.mNumVertices; ++i) {
        add_vertex(mesh, source, subset, i);
    }
    mesh.triangles.reserve(source.mNumFaces);
    std::vector<std::uint32_t> corners;
    for (unsigned face = 0; face < source.mNumFaces; ++face) {
        corners.assign(source.mFaces[face].mIndices,
                       source.mFaces[face].mIndices + source.mFaces[face].mNumIndices);
        for (std::uint32_t& corner : corners) {
            if (corner >= source.mNumVertices) {
                report.fail("Assimp returned a vertex index that is out of range");
            }
            if (!shares_vertices) {
                add_vertex(mesh, source, subset, std::exchange(corner, mesh.positions.size()));
            }
        }
        if (has_face_colors) {
            mesh.colors.resize(mesh.positions.size(), subset.face_colors[face]);
        }
        add_polygon(mesh, corners, subset.face_textures.empty() ? 0 : subset.face_textures[face], report);
    }
    if (!mesh.uvs.empty() && mesh.uvs.size() != mesh.positions.size()) {
        report.fail("Assimp did not return the corners that the file has");
    }
    return mesh;
}

/// A scan's texture and its vertex colours show the same thing, so they must not multiply.
void add_materials(const Subset& subset, Scene& scene, Report& report) {
    Mesh& mesh = scene.meshes.front();
    std::vector<MappedMaterial> materials(std::max<std::size_t>(subset.texture_files.size(), 1));
    for (std::size_t i = 0; i < materials.size(); ++i) {
        if (!mesh.uvs.empty() && !subset.texture_files.empty()) {
            const std::string name = locate_texture(report.path(), {}, std::string(subset.texture_files[i]));
            if (mesh.colors.empty() || find_named_file(report.path(), name)) {
                materials[i].maps[MapRole::color].source.name = name;
                mesh.colors.clear();
            } else {
                report.warn("the texture " + quote(name) + " is missing, so the vertex colours are shown");
            }
        }
        if (!mesh.colors.empty() || !materials[i].maps.empty()) {
            materials[i].material.base_color.factor = Rgb(1);
        }
    }
    add_mapped_materials(materials, scene, report);
}

}  // namespace

bool recognises(std::string_view bytes) { return has_signature(bytes); }

Scene read(std::string_view bytes, Report& report) {
    const Subset subset = checked_subset(bytes, report);
    Assimp::Importer importer;
    const aiScene* imported = importer.ReadFileFromMemory(subset.file.data(), subset.file.size(), 0, "ply");
    if (imported == nullptr) {
        report.fail(std::string("Assimp cannot read it: ") + importer.GetErrorString());
    }
    if (imported->mNumMeshes != 1 || imported->mMeshes[0]->mNumVertices != subset.vertex_count ||
        imported->mMeshes[0]->mNumFaces != subset.face_count) {
        report.fail("Assimp did not return the vertices and faces that the header counts");
    }
    Scene scene{.root = {.meshes = {0}}};
    scene.meshes.push_back(convert_mesh(*imported->mMeshes[0], subset, report));
    add_materials(subset, scene, report);
    return scene;
}

}  // namespace raykiln::io::ply
