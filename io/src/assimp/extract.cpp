#include "assimp/extract.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <span>
#include <unordered_set>

#include "node_tree.h"
#include "raykiln/scene/placement.h"
#include "srgb.h"
#include "text_lines.h"

namespace raykiln::io::assimp {
namespace {

V3d vector_of(const aiVector3D& v) { return {v.x, v.y, v.z}; }

M44d matrix_of(const aiMatrix4x4& m) {
    return {m.a1, m.b1, m.c1, 0, m.a2, m.b2, m.c2, 0, m.a3, m.b3, m.c3, 0, m.a4, m.b4, m.c4, 1};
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

ImportedMesh extract_mesh(const aiMesh& source) {
    ImportedMesh mesh{
        .vertices = {.uvs = uvs_of(source, 0), .second_uvs = uvs_of(source, 1), .colors = colors_of(source)},
        .material = source.mMaterialIndex};
    for (unsigned i = 0; i < source.mNumVertices; ++i) {
        mesh.vertices.positions.emplace_back(vector_of(source.mVertices[i]));
        if (source.HasNormals()) {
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
    const bool is_collada = is_one_of(format, {"dae", "zae"});
    const double unit = is_collada ? V3d(root[0][0], root[0][1], root[0][2]).length() : 1;
    const M44d unscaled = root * M44d().setScale(unit > 0 ? 1 / unit : 1);
    constexpr double rounding = 1e-6;
    if (unscaled.equalWithAbsError(upright_from_z_up, rounding)) {
        imported.up_axis = UpAxis::z;
        return {};
    }
    if (is_one_of(format, {"3mf", "amf", "blend", "cob", "ogex"})) {
        imported.up_axis = UpAxis::z;
    }
    return unscaled;
}

/// The matrices of the nodes that have a name, in the order of the tree.
using NamedMatrices = std::map<std::string, std::vector<M44d>, std::less<>>;

/// Places the meshes, and gives each name that is in `world_from_named` its matrices.
void walk_nodes(const aiNode& root, const M44d& world_from_root, NamedMatrices& world_from_named,
                Imported& imported) {
    struct Visit {
        const aiNode* node;
        M44d world_from_node;
        int depth;
    };
    std::unordered_set<const aiNode*> seen;
    for (std::vector<Visit> pending{{&root, world_from_root, 0}}; !pending.empty();) {
        const auto [node, world_from_node, depth] = pending.back();
        pending.pop_back();
        if (!seen.insert(node).second) {
            throw Error("its nodes do not form a tree");
        }
        if (depth > max_node_depth) {
            throw Error(fmt::format("its nodes nest deeper than the limit of {}", max_node_depth));
        }
        if (imported.placements.size() + node->mNumMeshes > max_placed_objects) {
            throw Error(fmt::format("it places more meshes than the limit of {}", max_placed_objects));
        }
        if (const auto named = world_from_named.find(node->mName.C_Str()); named != world_from_named.end()) {
            named->second.push_back(world_from_node);
        }
        for (const unsigned mesh : std::span(node->mMeshes, node->mNumMeshes)) {
            imported.placements.push_back({mesh, world_from_node});
        }
        for (unsigned i = node->mNumChildren; i-- > 0;) {
            // The RAW importer counts children that it does not make.
            if (const aiNode* child = node->mChildren[i]) {
                pending.push_back({child, matrix_of(child->mTransformation) * world_from_node, depth + 1});
            }
        }
    }
}

template <class Item>
void add_names(std::span<Item*> items, NamedMatrices& world_from_named) {
    for (const Item* item : items) {
        world_from_named.try_emplace(item->mName.C_Str());
    }
}

/// A camera or light has the name of its node. Where a file places that node several times, Assimp repeats
/// both under the one name, so they are paired in order.
template <class Item>
std::vector<M44d> world_from_items(std::span<Item*> items, const NamedMatrices& world_from_named) {
    std::map<std::string_view, std::vector<std::size_t>> items_of_name;
    for (std::size_t i = 0; i < items.size(); ++i) {
        items_of_name[items[i]->mName.C_Str()].push_back(i);
    }
    std::vector<M44d> matrices(items.size());
    for (const auto& [name, namesakes] : items_of_name) {
        const auto named = world_from_named.find(name);
        for (std::size_t i = 0;
             named != world_from_named.end() && !named->second.empty() && i < namesakes.size(); ++i) {
            matrices[namesakes[i]] = named->second[i * named->second.size() / namesakes.size()];
        }
    }
    return matrices;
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

ImportedCamera extract_camera(const aiCamera& source, const M44d& world_from_node, std::string_view format,
                              Imported& imported) {
    // These formats' cameras look down -z, and Assimp leaves its own default of +z.
    const aiVector3D forward =
        is_one_of(format, {"ase", "ask", "ogex"}) ? aiVector3D(0, 0, -1) : source.mLookAt;
    return {source.mName.C_Str(), pose_of(world_from_node, source.mPosition, forward, source.mUp),
            field_of_view(source, imported), source.mAspect, 2 * source.mOrthographicWidth};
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
        imported.meshes.push_back(extract_mesh(*mesh));
    }
    extract_materials(scene, imported);

    const std::span cameras(scene.mCameras, scene.mNumCameras);
    const std::span lights(scene.mLights, scene.mNumLights);
    NamedMatrices world_from_named;
    if (format != "3ds") {  // Its cameras and lights are in world space, and have nodes as well.
        add_names(cameras, world_from_named);
        add_names(lights, world_from_named);
    }
    walk_nodes(*scene.mRootNode, own_root_matrix(scene, format, imported), world_from_named, imported);
    const std::vector<M44d> world_from_cameras = world_from_items(cameras, world_from_named);
    for (std::size_t i = 0; i < cameras.size(); ++i) {
        imported.cameras.push_back(extract_camera(*cameras[i], world_from_cameras[i], format, imported));
    }
    const std::vector<M44d> world_from_lights = world_from_items(lights, world_from_named);
    for (std::size_t i = 0; i < lights.size(); ++i) {
        imported.lights.push_back(extract_light(*lights[i], world_from_lights[i]));
    }
    return imported;
}

}  // namespace raykiln::io::assimp
