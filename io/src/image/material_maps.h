#pragma once

// Textures of formats that, unlike glTF, leave it to the reader what an image means.

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "image/texture_files.h"
#include "raykiln/scene/scene.h"

namespace raykiln::io {

/// `bump` is a height map or a normal map; files say the same for both.
enum class MapRole { color, emission, specular, roughness, metallic, opacity, bump, normal };

struct MaterialMap {
    TextureSource source{};
    /// Its wrapping, coordinates and, with `has_channel`, channel. The rest is filled in.
    ImageTexture texture{};
    bool has_channel = false;
    /// By default colours are sRGB-encoded unless they are floats, and all else is linear.
    std::optional<bool> srgb{};
    /// Of a bump or normal map.
    float strength = 1;
    /// Texels that need no decoding, in place of the source's.
    std::shared_ptr<const Image> image{};
};

struct MappedMaterial {
    Material material{};
    std::map<MapRole, MaterialMap> maps{};
};

/// Appends the materials and their textures to the scene. Height maps become normal maps, and holes in the
/// alpha of a colour map cut the surface out.
///
/// The meshes that use the materials must be in the scene already: UDIM tiles add further materials after
/// these, and move triangles to them. Pass the names of files through `locate_texture`.
/// Returns, for each material that it appends, the index of the one in `materials` that it was made from.
std::vector<std::size_t> add_mapped_materials(std::span<const MappedMaterial> materials, Scene& scene,
                                              Report& report);

}  // namespace raykiln::io
