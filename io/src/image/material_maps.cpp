#include "image/material_maps.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

namespace raykiln::io {
namespace {

float texel_value(const Image& image, std::size_t texel, int channel) {
    return std::visit(
        [&]<class T>(const std::vector<T>& values) {
            const float full = std::is_integral_v<T> ? static_cast<float>(std::numeric_limits<T>::max()) : 1;
            return static_cast<float>(values[texel * image.channels + channel]) / full;
        },
        image.texels);
}

/// Where a channel is stored. None for an alpha that the image lacks.
std::optional<int> stored_channel(const Image& image, Channel channel) {
    if (channel == Channel::alpha) {
        return image.channels % 2 == 0 ? std::optional(image.channels - 1) : std::nullopt;
    }
    return image.channels > 2 ? static_cast<int>(channel) : 0;
}

/// The share of the texels, of a few thousand spread over the image, for which `holds` is true.
template <class Predicate>
double share_of_texels(const Image& image, Predicate holds) {
    constexpr std::size_t most_samples = 1 << 14;
    constexpr std::size_t large_prime = 2'654'435'761;  // As a stride, it follows no column.
    const std::size_t texels = static_cast<std::size_t>(image.width) * static_cast<std::size_t>(image.height);
    const std::size_t samples = std::min(texels, most_samples);
    std::size_t count = 0;
    for (std::size_t i = 0; i < samples; ++i) {
        count += holds(i * large_prime % texels) ? 1 : 0;
    }
    return static_cast<double>(count) / static_cast<double>(samples);
}

struct Coverage {
    double clear = 0;
    double solid = 1;

    /// Holes with narrow edges, and not a veil or some other quantity that was kept in the channel.
    [[nodiscard]] bool is_cut_out() const { return clear > 0 && solid > 0 && clear + solid > 0.8; }
};

Coverage coverage_of(const Image& image, Channel channel) {
    const std::optional<int> stored = stored_channel(image, channel);
    if (!stored) {
        return {};
    }
    return {share_of_texels(image, [&](std::size_t i) { return texel_value(image, i, *stored) < 0.05F; }),
            share_of_texels(image, [&](std::size_t i) { return texel_value(image, i, *stored) > 0.95F; })};
}

/// Normal maps are blue, and their texels are unit vectors. Heights are grey.
bool is_normal_map(const Image& image) {
    return image.channels > 2 &&
           share_of_texels(image, [&](std::size_t i) {
               const V3f n =
                   V3f(texel_value(image, i, 0), texel_value(image, i, 1), texel_value(image, i, 2)) * 2 -
                   V3f(1);
               return n.z > std::max(n.x, n.y) + 0.2F && std::abs(n.length() - 1) < 0.3F;
           }) > 0.5;
}

/// Files give no depth, so white is taken to stand above black by a hundredth of the image's size.
Image normals_from_heights(const Image& heights, int channel) {
    const float slope_per_step = 0.01F * static_cast<float>(std::max(heights.width, heights.height));
    const auto height = [&](int x, int y) {
        const std::size_t row = (y + heights.height) % heights.height;
        return texel_value(heights, row * heights.width + (x + heights.width) % heights.width, channel);
    };
    std::vector<std::uint16_t> texels;
    texels.reserve(std::size_t{3} * heights.width * heights.height);
    for (int y = 0; y < heights.height; ++y) {
        for (int x = 0; x < heights.width; ++x) {
            // Rows run against v.
            const V3d normal = V3d(height(x - 1, y) - height(x + 1, y), height(x, y + 1) - height(x, y - 1),
                                   2 / slope_per_step)
                                   .normalized();
            for (int i = 0; i < 3; ++i) {
                texels.push_back(static_cast<std::uint16_t>(std::lround((normal[i] + 1) / 2 * 65535)));
            }
        }
    }
    return {heights.width, heights.height, 3, std::move(texels)};
}

class MapBinder {
public:
    explicit MapBinder(Scene& scene) : scene_(scene) {}

    /// A missing colour is grey. For anything else grey would be a worse guess than no texture.
    void bind(Material& material, MapRole role, const MaterialMap& map,
              const std::shared_ptr<const Image>& image) {
        const bool is_color =
            role == MapRole::color || role == MapRole::emission || role == MapRole::specular;
        if (!image && role != MapRole::color) {
            material.emission.factor *= role == MapRole::emission ? 0 : 1;
            return;
        }
        ImageTexture texture = map.texture;
        texture.path = map.source.name;
        texture.image = image;
        texture.srgb = map.srgb.value_or(
            is_color && !(image && std::holds_alternative<std::vector<float>>(image->texels)));
        switch (role) {
            case MapRole::color:
                material.base_color.texture = add(texture);
                if (image && coverage_of(*image, Channel::alpha).is_cut_out()) {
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
                if (map.has_channel || !is_color_map_of(material, *image) ||
                    coverage_of(*image, Channel::alpha).solid < 1) {
                    bind_opacity(material, texture, map.has_channel);
                }
                break;
            case MapRole::bump:
            case MapRole::normal:
                if (role == MapRole::bump ? !is_normal_map(*image) : image->channels < 3) {
                    texture.image = normals_of(*image, texture.channel);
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

    void bind_opacity(Material& material, ImageTexture texture, bool has_channel) {
        if (!has_channel) {
            const bool has_alpha = coverage_of(*texture.image, Channel::alpha).solid < 1;
            texture.channel = has_alpha ? Channel::alpha : Channel::red;
        }
        texture.srgb = false;
        const bool is_mask =
            material.opacity.factor == 1 && coverage_of(*texture.image, texture.channel).is_cut_out();
        material.alpha_mode = is_mask ? AlphaMode::mask : AlphaMode::blend;
        material.opacity.texture = add(texture);
    }

    std::shared_ptr<const Image> normals_of(const Image& heights, Channel channel) {
        const int stored = stored_channel(heights, channel).value_or(0);
        std::shared_ptr<const Image>& normals = normals_of_heights_[{&heights, stored}];
        if (!normals) {
            normals = std::make_shared<const Image>(normals_from_heights(heights, stored));
        }
        return normals;
    }

    Scene& scene_;
    std::map<std::pair<const Image*, int>, std::shared_ptr<const Image>> normals_of_heights_;
};

}  // namespace

std::string locate_texture(const std::filesystem::path& scene_path, const std::filesystem::path& folder,
                           const std::string& name) {
    std::string slashed = name;
    std::replace(slashed.begin(), slashed.end(), '\\', '/');
    const std::filesystem::path path(slashed);
    for (const std::filesystem::path& ending : {path, path.parent_path().filename() / path.filename(),
                                                path.filename(), "textures" / path.filename()}) {
        for (const std::filesystem::path& candidate : {folder / ending, ending}) {
            if (find_named_file(scene_path, candidate.string())) {
                return candidate.string();
            }
        }
    }
    return name;
}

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
