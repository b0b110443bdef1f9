#pragma once

// The textures that glTF materials refer to.

#include <map>
#include <vector>

#include "gltf/budget.h"
#include "gltf/document.h"
#include "gltf/extensions.h"
#include "raykiln/scene/scene.h"

namespace raykiln::io::gltf {

/// A material's reference to a texture.
struct Map {
    /// -1 for none.
    int texture = -1;
    int uv_set = 0;
    /// Its KHR_texture_transform, or null.
    const tinygltf::Value* transform = nullptr;
};

/// From one of tinygltf's kinds of texture info.
template <class Info>
[[nodiscard]] Map map_of(const Info& info) {
    return {info.index, info.texCoord, find(info.extensions, "KHR_texture_transform")};
}

/// From a member of an extension.
[[nodiscard]] Map map_of(const tinygltf::Value* extension, const std::string& key);

/// Makes the textures of a scene. Their images are decoded at the end, all at once.
class Maps {
public:
    Maps(const Document& document, std::vector<Texture>& textures, Budget& budget, Report& report)
        : document_(document), textures_(textures), budget_(budget), report_(report) {}

    /// These return an index into the textures, or `no_texture`. `uv_sets` lists the sets of texture
    /// coordinates that the material uses so far, and may grow to two.
    [[nodiscard]] std::uint32_t add_color(const Map& map, std::vector<int>& uv_sets);
    [[nodiscard]] std::uint32_t add_number(const Map& map, Channel channel, std::vector<int>& uv_sets);
    /// One minus `gloss` times the image's alpha.
    [[nodiscard]] std::uint32_t add_roughness(const Map& map, float gloss, std::vector<int>& uv_sets);

    void decode_images();

private:
    [[nodiscard]] Wrap wrap_of(int mode, int sampler) const;
    void make_roughness_images();

    const Document& document_;
    std::vector<Texture>& textures_;
    Budget& budget_;
    Report& report_;
    /// For each texture, the number of its image in the file.
    std::vector<int> images_;
    std::map<std::uint32_t, float> gloss_of_texture_;
};

}  // namespace raykiln::io::gltf
