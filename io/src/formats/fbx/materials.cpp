#include "formats/fbx/materials.h"

#include <limits>
#include <type_traits>

namespace raykiln::io::fbx {
namespace {

/// In all these shaders a map takes the place of its value.
void let_map_replace_value(MapRole role, const Shader& shader, Material& material) {
    if (role == MapRole::color) {
        material.base_color.factor = Rgb(1);
    } else if (role == MapRole::emission) {
        material.emission.factor = shader.emission_of_map;
    } else if (role == MapRole::opacity) {
        material.opacity.factor = 1;
    } else if (role == MapRole::specular) {
        material.specular.factor = 1;
        material.specular_color.factor = shader.specular_of_map;
    }
}

std::shared_ptr<const Image> negative_of(Image image) {
    std::visit(
        [](auto& texels) {
            using Texel = typename std::decay_t<decltype(texels)>::value_type;
            const Texel white = std::is_integral_v<Texel> ? std::numeric_limits<Texel>::max() : Texel{1};
            for (Texel& texel : texels) {
                texel = static_cast<Texel>(white - std::min(texel, white));
            }
        },
        image.texels);
    return std::make_shared<const Image>(std::move(image));
}

}  // namespace

const Shader& Materials::shader_of(const Object* material) {
    const auto [entry, is_new] = shaders_.try_emplace(material);
    if (is_new && material != nullptr) {
        entry->second = read_shader(*material, document_);
    }
    return entry->second;
}

std::set<std::string_view> Materials::uv_sets_of(std::span<const Object* const> materials) {
    std::set<std::string_view> names;
    for (const Object* const material : materials) {
        for (const auto& [role, map] : shader_of(material).maps) {
            if (const FileTexture* const texture = textures_.find(*map.texture)) {
                names.insert(texture->uv_set);
            }
        }
    }
    return names;
}

Materials::UsedMaps Materials::maps_on_mesh(const Shader& shader, const MeshTraits& traits) {
    std::map<MapRole, ShaderMap> maps = shader.maps;
    if (traits.node_texture != nullptr) {
        maps.try_emplace(MapRole::color, ShaderMap{traits.node_texture});
    }
    UsedMaps used;
    for (const auto& [role, map] : maps) {
        const FileTexture* const texture = textures_.find(*map.texture);
        if (texture != nullptr && traits.has_uvs) {
            used[role] = {texture, !texture->uv_set.empty() && texture->uv_set == traits.second_uv_set};
        } else if (texture != nullptr) {
            document_.report().warn("ignored the texture " + quote(texture->map.source.name) +
                                    " on a mesh that has no texture coordinates");
        }
    }
    return used;
}

std::uint32_t Materials::index_of(const Object* material, const MeshTraits& traits) {
    const Shader& shader = shader_of(material);
    const UsedMaps maps = maps_on_mesh(shader, traits);
    // Vertex colours multiply, so they replace a grey that only stands in for them.
    const Rgb& base = shader.material.base_color.factor;
    const bool is_painted = traits.has_colors && base == Rgb(base.x) && !maps.contains(MapRole::color);
    const auto [entry, is_new] =
        index_of_variant_.try_emplace({&shader, maps, is_painted}, materials_.size());
    if (!is_new) {
        return entry->second;
    }
    document_.budget().spend(sizeof(Material) + shader.material.name.size());
    MappedMaterial mapped{shader.material};
    mapped.material.base_color.factor = is_painted ? Rgb(1) : base;
    for (const auto& [role, use] : maps) {
        document_.budget().spend(2 * (sizeof(MaterialMap) + use.first->map.source.name.size()));
        MaterialMap& map = mapped.maps[role] = use.first->map;
        map.texture.second_uvs = use.second;
        map.strength = role == MapRole::bump ? shader.maps.at(role).strength : 1;
        if (role == MapRole::specular && shader.is_principled) {
            map.srgb = false;
        }
        let_map_replace_value(role, shader, mapped.material);
    }
    materials_.push_back(std::move(mapped));
    shader_of_material_.push_back(&shader);
    return entry->second;
}

void Materials::add_to(Scene& scene) {
    const std::vector<std::size_t> originals = add_mapped_materials(materials_, scene, document_.report());
    std::map<std::shared_ptr<const Image>, std::shared_ptr<const Image>> negatives;
    for (std::size_t i = 0; i < originals.size(); ++i) {
        const Shader& shader = *shader_of_material_[originals[i]];
        Material& material = scene.materials[i];
        if (shader.is_principled) {
            ignore_alpha_of_color_map(materials_[originals[i]], material);
        }
        if (material.roughness.texture != no_texture && shader.maps.at(MapRole::roughness).is_inverted) {
            std::shared_ptr<const Image>& image =
                std::get<ImageTexture>(scene.textures[material.roughness.texture]).image;
            std::shared_ptr<const Image>& negative = negatives[image];
            image = negative = negative || !image ? negative : negative_of(*image);
        }
    }
}

}  // namespace raykiln::io::fbx
