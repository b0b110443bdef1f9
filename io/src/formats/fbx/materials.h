#pragma once

#include <map>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "formats/fbx/shading.h"
#include "formats/fbx/textures.h"

namespace raykiln::io::fbx {

/// What a material must know of the mesh that it is on.
struct MeshTraits {
    bool has_uvs = false;
    bool has_colors = false;
    std::string_view second_uv_set{};
    /// Version 6 attaches a colour map to the node, and not to its materials.
    const Object* node_texture = nullptr;
};

/// The materials that meshes use. One of the file's becomes several if its meshes differ in what it needs.
class Materials {
public:
    explicit Materials(Document& document) : document_(document), textures_(document) {}

    /// The names of the texture coordinates that these materials' maps ask for.
    [[nodiscard]] std::set<std::string_view> uv_sets_of(std::span<const Object* const> materials);

    /// The index that the material will have in the scene. Null stands for the default one.
    [[nodiscard]] std::uint32_t index_of(const Object* material, const MeshTraits& traits);

    /// Loads the images, and gives a scene that has no materials all that were asked for.
    void add_to(Scene& scene);

private:
    /// The maps that a mesh can show, each with whether it takes the second texture coordinates.
    using UsedMaps = std::map<MapRole, std::pair<const FileTexture*, bool>>;

    [[nodiscard]] const Shader& shader_of(const Object* material);
    [[nodiscard]] UsedMaps maps_on_mesh(const Shader& shader, const MeshTraits& traits);

    Document& document_;
    Textures textures_;
    std::map<const Object*, Shader> shaders_;
    std::map<std::tuple<const Shader*, UsedMaps, bool>, std::uint32_t> index_of_variant_;
    /// These run in parallel.
    std::vector<MappedMaterial> materials_;
    std::vector<const Shader*> shader_of_material_;
};

}  // namespace raykiln::io::fbx
