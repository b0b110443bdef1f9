#include "image/material_maps.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "image/texels.h"
#include "image/udim/tiled_materials.h"

namespace raykiln::io {
namespace {

/// The images of one map: a single one, or its tiles in the order of the materials. They are judged together,
/// so that a map means the same in every tile.
struct MapImages {
    std::vector<const Image*> images{};
    bool are_tiles = false;
    /// What has been learned of them.
    std::map<Channel, Coverage> coverages{};
    std::optional<bool> are_normals{};
};

/// Gives materials their textures. Many may share an image, so what is learned of one is kept.
class MapBinder {
public:
    explicit MapBinder(Scene& scene) : scene_(scene) {}

    /// A missing colour is grey. For anything else grey would be a worse guess than no texture.
    void bind(Material& material, MapRole role, const MaterialMap& map, MapImages& all) {
        const std::shared_ptr<const Image>& image = map.image;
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
                if (image && coverage(all, Channel::alpha).is_cut_out()) {
                    bind_opacity(material, texture, all, false);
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
                if (map.has_channel || !is_color_map_of(material, *image) || uses_alpha(all)) {
                    bind_opacity(material, texture, all, map.has_channel);
                }
                break;
            case MapRole::bump:
            case MapRole::normal:
                if (!(role == MapRole::normal && image->channels >= 3) && !are_normals(all)) {
                    texture.image = normals_of(*image, texture.channel, !all.are_tiles);
                }
                material.normal_map = {map.strength, add(texture)};
                break;
        }
    }

private:
    std::uint32_t add(const ImageTexture& texture) {
        scene_.textures.emplace_back(texture);
        return static_cast<std::uint32_t>(scene_.textures.size() - 1);
    }

    [[nodiscard]] bool is_color_map_of(const Material& material, const Image& image) const {
        return material.base_color.texture != no_texture &&
               std::get<ImageTexture>(scene_.textures[material.base_color.texture]).image.get() == &image;
    }

    void bind_opacity(Material& material, ImageTexture texture, MapImages& all, bool has_channel) {
        if (!has_channel) {
            texture.channel = uses_alpha(all) ? Channel::alpha : Channel::red;
        }
        texture.srgb = false;
        const bool is_mask = material.opacity.factor == 1 && coverage(all, texture.channel).is_cut_out();
        material.alpha_mode = is_mask ? AlphaMode::mask : AlphaMode::blend;
        material.opacity.texture = add(texture);
    }

    bool uses_alpha(MapImages& all) { return coverage(all, Channel::alpha).solid < 1; }

    const Coverage& coverage(MapImages& all, Channel channel) {
        const auto [entry, is_new] = all.coverages.try_emplace(channel, Coverage{0, 0});
        if (Coverage& mean = entry->second; is_new) {
            for (const Image* image : all.images) {
                mean.clear += coverage(*image, channel).clear;
                mean.solid += coverage(*image, channel).solid;
            }
            mean.clear /= static_cast<double>(all.images.size());
            mean.solid /= static_cast<double>(all.images.size());
        }
        return entry->second;
    }

    const Coverage& coverage(const Image& image, Channel channel) {
        const auto [entry, is_new] = coverages_.try_emplace({&image, channel});
        if (is_new) {
            entry->second = coverage_of(image, channel);
        }
        return entry->second;
    }

    bool are_normals(MapImages& all) {
        if (!all.are_normals) {
            all.are_normals = std::ranges::any_of(all.images, [&](const Image* image) {
                const auto [entry, is_new] = is_normal_map_.try_emplace(image);
                return entry->second = is_new ? is_normal_map(*image) : entry->second;
            });
        }
        return *all.are_normals;
    }

    std::shared_ptr<const Image> normals_of(const Image& heights, Channel channel, bool wraps) {
        std::shared_ptr<const Image>& normals = normals_[{&heights, channel, wraps}];
        if (!normals) {
            normals = std::make_shared<const Image>(normals_from_heights(heights, channel, wraps));
        }
        return normals;
    }

    Scene& scene_;
    std::map<std::pair<const Image*, Channel>, Coverage> coverages_;
    std::map<const Image*, bool> is_normal_map_;
    std::map<std::tuple<const Image*, Channel, bool>, std::shared_ptr<const Image>> normals_;
};

/// Gives each map its image, which stays null if there is none to be had.
void load_map_images(std::vector<TileMaterial>& materials, Report& report) {
    std::vector<TextureSource> sources;
    std::vector<MaterialMap*> waiting;
    for (TileMaterial& material : materials) {
        for (auto& [role, map] : material.mapped.maps) {
            const bool lacks_tile = material.has_tile.contains(role) && !material.has_tile[role];
            if (!map.image && !lacks_tile) {
                sources.push_back(map.source);
                waiting.push_back(&map);
            }
        }
    }
    const std::vector<std::shared_ptr<const Image>> images = TextureFiles(report).load_all(sources);
    for (std::size_t i = 0; i < waiting.size(); ++i) {
        waiting[i]->image = images[i];
    }
}

}  // namespace

std::vector<std::size_t> add_mapped_materials(std::span<const MappedMaterial> materials, Scene& scene,
                                              Report& report) {
    std::vector<TileMaterial> split = split_by_tiles(materials, scene, report);
    load_map_images(split, report);
    std::vector<std::map<MapRole, MapImages>> images_of_original(materials.size());
    for (const TileMaterial& material : split) {
        for (const auto& [role, map] : material.mapped.maps) {
            MapImages& all = images_of_original[material.original][role];
            all.are_tiles = material.has_tile.contains(role);
            if (map.image) {
                all.images.push_back(map.image.get());
            }
        }
    }
    MapBinder binder(scene);
    std::vector<std::size_t> originals;
    for (const TileMaterial& source : split) {
        Material material = source.mapped.material;
        for (const auto& [role, map] : source.mapped.maps) {
            binder.bind(material, role, map, images_of_original[source.original][role]);
        }
        scene.materials.push_back(material);
        originals.push_back(source.original);
    }
    return originals;
}

}  // namespace raykiln::io
