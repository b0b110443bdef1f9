#include "image/material_maps.h"

#include <utility>

#include "image/texels.h"

namespace raykiln::io {
namespace {

/// Gives materials their textures. Many may share an image, so what is learned of one is kept.
class MapBinder {
public:
    explicit MapBinder(Scene& scene) : scene_(scene) {}

    /// A missing colour is grey. For anything else grey would be a worse guess than no texture.
    void bind(Material& material, MapRole role, const MaterialMap& map,
              const std::shared_ptr<const Image>& image) {
        if (!image && role != MapRole::color) {
            material.emission.factor *= role == MapRole::emission ? 0 : 1;
            return;
        }
        const bool is_color =
            role == MapRole::color || role == MapRole::emission || role == MapRole::specular;
        ImageTexture texture = map.texture;
        texture.path = map.source.name;
        texture.image = image;
        texture.srgb = map.srgb.value_or(is_color && !(image && holds_floats(*image)));
        switch (role) {
            case MapRole::color:
                material.base_color.texture = add(texture);
                if (image && coverage(*image, Channel::alpha).is_cut_out()) {
                    bind_opacity(material, texture, false);
                }
                break;
            case MapRole::emission:
                material.emission.texture = add(texture);
                break;
            case MapRole::specular:
                material.specular_color.texture = add(texture);
                break;
            case MapRole::roughness:
                material.roughness = {1, add(texture)};
                break;
            case MapRole::metallic:
                material.metallic = {1, add(texture)};
                break;
            case MapRole::opacity:
                // A colour map that is named for opacity too, but has no holes, would fade by its red.
                if (map.has_channel || !is_color_map_of(material, *image) || uses_alpha(*image)) {
                    bind_opacity(material, texture, map.has_channel);
                }
                break;
            case MapRole::bump:
            case MapRole::normal:
                if (role == MapRole::bump || image->channels < 3) {
                    texture.image = as_normals(image, texture.channel);
                }
                material.normal_map = {map.strength, add(texture)};
                break;
        }
    }

private:
    using ChannelOfImage = std::pair<const Image*, Channel>;

    std::uint32_t add(const ImageTexture& texture) {
        scene_.textures.emplace_back(texture);
        return static_cast<std::uint32_t>(scene_.textures.size() - 1);
    }

    [[nodiscard]] bool is_color_map_of(const Material& material, const Image& image) const {
        return material.base_color.texture != no_texture &&
               std::get<ImageTexture>(scene_.textures[material.base_color.texture]).image.get() == &image;
    }

    void bind_opacity(Material& material, ImageTexture texture, bool has_channel) {
        if (!has_channel) {
            texture.channel = uses_alpha(*texture.image) ? Channel::alpha : Channel::red;
        }
        texture.srgb = false;
        const bool is_mask =
            material.opacity.factor == 1 && coverage(*texture.image, texture.channel).is_cut_out();
        material.alpha_mode = is_mask ? AlphaMode::mask : AlphaMode::blend;
        material.opacity.texture = add(texture);
    }

    bool uses_alpha(const Image& image) { return coverage(image, Channel::alpha).solid < 1; }

    const Coverage& coverage(const Image& image, Channel channel) {
        const auto [entry, is_new] = coverages_.try_emplace({&image, channel});
        if (is_new) {
            entry->second = coverage_of(image, channel);
        }
        return entry->second;
    }

    /// The image itself if it holds normals already, and otherwise those of its heights.
    std::shared_ptr<const Image> as_normals(const std::shared_ptr<const Image>& image, Channel channel) {
        std::shared_ptr<const Image>& normals = normals_[{image.get(), channel}];
        if (!normals) {
            normals = is_normal_map(*image)
                          ? image
                          : std::make_shared<const Image>(normals_from_heights(*image, channel, true));
        }
        return normals;
    }

    Scene& scene_;
    std::map<ChannelOfImage, Coverage> coverages_;
    std::map<ChannelOfImage, std::shared_ptr<const Image>> normals_;
};

}  // namespace

void add_mapped_materials(std::span<const MappedMaterial> materials, Scene& scene, Report& report) {
    std::vector<TextureSource> sources;
    std::map<std::string, std::size_t> source_of_name;
    for (const MappedMaterial& material : materials) {
        for (const auto& [role, map] : material.maps) {
            if (!map.image && source_of_name.try_emplace(map.source.name, sources.size()).second) {
                sources.push_back(map.source);
            }
        }
    }
    const std::vector<std::shared_ptr<const Image>> images = TextureFiles(report).load_all(sources);
    MapBinder binder(scene);
    for (const MappedMaterial& source : materials) {
        Material material = source.material;
        for (const auto& [role, map] : source.maps) {
            binder.bind(material, role, map, map.image ? map.image : images[source_of_name[map.source.name]]);
        }
        scene.materials.push_back(material);
    }
}

}  // namespace raykiln::io
