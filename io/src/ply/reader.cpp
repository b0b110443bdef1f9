#include "ply/reader.h"

#include <assimp/scene.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <span>

#include "mesh/triangulate.h"
#include "ply/header.h"
#include "ply/subset.h"

namespace raykiln::io::ply {
namespace {

Mesh convert_mesh(const aiMesh& source, Report& report) {
    Mesh mesh;
    for (unsigned i = 0; i < source.mNumVertices; ++i) {
        mesh.positions.emplace_back(source.mVertices[i].x, source.mVertices[i].y, source.mVertices[i].z);
        if (source.HasNormals()) {
            mesh.normals.emplace_back(source.mNormals[i].x, source.mNormals[i].y, source.mNormals[i].z);
        }
        if (source.HasTextureCoords(0)) {
            mesh.uvs.emplace_back(source.mTextureCoords[0][i].x, source.mTextureCoords[0][i].y);
        }
    }
    mesh.triangles.reserve(source.mNumFaces);
    for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
        const std::span<const std::uint32_t> corners(face.mIndices, face.mNumIndices);
        if (std::any_of(corners.begin(), corners.end(),
                        [&](std::uint32_t i) { return i >= source.mNumVertices; })) {
            report.fail("Assimp returned a vertex index that is out of range");
        }
        add_polygon(mesh, corners, 0, report);
    }
    return mesh;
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
    Scene scene{.materials = {Material{}}, .root = {.meshes = {0}}};
    scene.meshes.push_back(convert_mesh(*imported->mMeshes[0], report));
    return scene;
}

}  // namespace raykiln::io::ply
