#include "assimp/extract.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <span>

#include "phong.h"
#include "srgb.h"

namespace raykiln::io::assimp {
namespace {

V3d vector_of(const aiVector3D& v) { return {v.x, v.y, v.z}; }

M44d matrix_of(const aiMatrix4x4& m) {
    return {m.a1, m.b1, m.c1, 0, m.a2, m.b2, m.c2, 0, m.a3, m.b3, m.c3, 0, m.a4, m.b4, m.c4, 1};
}

bool is_format(std::string_view format, std::initializer_list<std::string_view> formats) {
    return std::find(formats.begin(), formats.end(), format) != formats.end();
}

std::vector<V2f> uvs_of(const aiMesh& mesh, unsigned set) {
    std::vector<V2f> uvs;
    for (unsigned i = 0; mesh.HasTextureCoords(set) && i < mesh.mNumVertices; ++i) {
        uvs.emplace_back(mesh.mTextureCoords[set][i].x, mesh.mTextureCoords[set][i].y);
    }
    return uvs;
}

/// None if all are black, which is a layer that was never painted.
std::vector<Rgba> colors_of(const aiMesh& mesh) {
    std::vector<Rgba> colors;
    bool has_paint = false;
    for (unsigned i = 0; mesh.HasVertexColors(0) && i < mesh.mNumVertices; ++i) {
        const aiColor4D& source = mesh.mColors[0][i];
        // NaN is Assimp's mark for a vertex without one.
        const Rgb color = std::isnan(source.r) ? Rgb(1) : decode_srgb({source.r, source.g, source.b});
        colors.emplace_back(color.x, color.y, color.z, 1);
        has_paint = has_paint || color != Rgb(0);
    }
    return has_paint ? colors : std::vector<Rgba>();
}

ImportedMesh extract_mesh(const aiMesh& source, bool keeps_normals) {
    ImportedMesh mesh{
        .vertices = {.uvs = uvs_of(source, 0), .second_uvs = uvs_of(source, 1), .colors = colors_of(source)},
        .material = source.mMaterialIndex};
    for (unsigned i = 0; i < source.mNumVertices; ++i) {
        mesh.vertices.positions.emplace_back(vector_of(source.mVertices[i]));
        if (keeps_normals && source.HasNormals()) {
            mesh.vertices.normals.emplace_back(vector_of(source.mNormals[i]));
        }
    }
    for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
        mesh.face_sizes.push_back(face.mNumIndices);
        mesh.corners.insert(mesh.corners.end(), face.mIndices, face.mIndices + face.mNumIndices);
    }
    return mesh;
}

/// Assimp turns some z-up formats upright at the root, and scales Collada to metres there. Our coordinates
/// are the file's own, so this returns the root's matrix without that.
M44d own_root_matrix(const aiScene& scene, std::string_view format, Imported& imported) {
    const M44d root = matrix_of(scene.mRootNode->mTransformation);
    if (format == "fbx") {
        std::int32_t axis = 1;
        if (scene.mMetaData != nullptr) {
            scene.mMetaData->Get("UpAxis", axis);
        }
        imported.up_axis = axis == 2 ? UpAxis::z : UpAxis::y;
        return {};
    }
    const M44d upright_from_z_up(1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1);
    const bool is_collada = is_format(format, {"dae", "zae"});
    const double unit = is_collada ? V3d(root[0][0], root[0][1], root[0][2]).length() : 1;
    const M44d unscaled = root * M44d().setScale(unit > 0 ? 1 / unit : 1);
    constexpr double rounding = 1e-6;
    if (unscaled.equalWithAbsError(upright_from_z_up, rounding)) {
        imported.up_axis = UpAxis::z;
        return {};
    }
    if (is_format(format, {"stl", "3mf", "amf", "blend", "cob", "ogex"})) {
        imported.up_axis = UpAxis::z;
    }
    return unscaled;
}

/// Places the meshes, and returns the matrix of each node by its name, by which cameras and lights find
/// theirs.
std::map<std::string, M44d> walk_nodes(const aiNode& root, const M44d& world_from_root, Imported& imported) {
    std::map<std::string, M44d> world_from_named;
    std::set<const aiNode*> seen;
    for (std::vector<std::pair<const aiNode*, M44d>> pending{{&root, world_from_root}}; !pending.empty();) {
        const auto [node, world_from_node] = pending.back();
        pending.pop_back();
        if (!seen.insert(node).second) {
            throw Error("its nodes do not form a tree");
        }
        world_from_named.emplace(node->mName.C_Str(), world_from_node);
        for (const unsigned mesh : std::span(node->mMeshes, node->mNumMeshes)) {
            imported.placements.push_back({mesh, world_from_node});
        }
        for (unsigned i = node->mNumChildren; i-- > 0;) {
            // The RAW importer counts children that it does not make.
            if (const aiNode* child = node->mChildren[i]) {
                pending.emplace_back(child, matrix_of(child->mTransformation) * world_from_node);
            }
        }
    }
    return world_from_named;
}

ImportedPose pose_of(const M44d& world_from_node, const aiVector3D& position, const aiVector3D& forward,
                     const aiVector3D& up) {
    ImportedPose pose{.position = vector_of(position) * world_from_node};
    world_from_node.multDirMatrix(vector_of(forward), pose.forward);
    world_from_node.multDirMatrix(vector_of(up), pose.up);
    pose.forward.normalize();
    pose.up.normalize();
    return pose;
}

/// Assimp does not read the view of a Collada camera without a name, and takes its own default for degrees.
float field_of_view(const aiCamera& camera, Imported& imported) {
    const float fallback = aiCamera().mHorizontalFOV;
    if (std::abs(camera.mHorizontalFOV - AI_DEG_TO_RAD(fallback)) < 1e-7F) {
        imported.warnings.emplace_back(
            "Assimp did not read a camera's field of view, so it is 45 degrees wide");
        return fallback;
    }
    return camera.mHorizontalFOV;
}

ImportedLight extract_light(const aiLight& source, const M44d& world_from_node) {
    using Kind = ImportedLight::Kind;
    const Kind kind = source.mType == aiLightSource_AMBIENT       ? Kind::ambient
                      : source.mType == aiLightSource_DIRECTIONAL ? Kind::sun
                      : source.mType == aiLightSource_SPOT        ? Kind::spot
                                                                  : Kind::point;
    const aiColor3D& color = kind == Kind::ambient ? source.mColorAmbient : source.mColorDiffuse;
    return {kind,
            pose_of(world_from_node, source.mPosition, source.mDirection, source.mUp),
            {color.r, color.g, color.b},
            {source.mAttenuationConstant, source.mAttenuationLinear, source.mAttenuationQuadratic},
            source.mAngleInnerCone,
            source.mAngleOuterCone};
}

}  // namespace

Imported extract(const aiScene& scene, std::string_view format) {
    Imported imported;
    if (scene.mRootNode == nullptr) {
        return imported;
    }
    for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
        // STL has only the normals of facets, and often zeros for them.
        imported.meshes.push_back(extract_mesh(*mesh, format != "stl"));
    }
    extract_materials(scene, imported);
    std::map<std::string, M44d> world_from_named =
        walk_nodes(*scene.mRootNode, own_root_matrix(scene, format, imported), imported);
    if (format == "3ds") {
        world_from_named.clear();  // Its cameras and lights are in world space, and have nodes as well.
    }
    for (const aiCamera* camera : std::span(scene.mCameras, scene.mNumCameras)) {
        // These formats' cameras look down -z, and Assimp leaves its own default of +z.
        const aiVector3D forward =
            is_format(format, {"ase", "ask", "ogex"}) ? aiVector3D(0, 0, -1) : camera->mLookAt;
        imported.cameras.push_back(
            {camera->mName.C_Str(),
             pose_of(world_from_named[camera->mName.C_Str()], camera->mPosition, forward, camera->mUp),
             field_of_view(*camera, imported), camera->mAspect, 2 * camera->mOrthographicWidth});
    }
    for (const aiLight* light : std::span(scene.mLights, scene.mNumLights)) {
        imported.lights.push_back(extract_light(*light, world_from_named[light->mName.C_Str()]));
    }
    return imported;
}

}  // namespace raykiln::io::assimp
