#include "gltf/maps.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "image/texels.h"

namespace raykiln::io::gltf {
namespace {

/// KHR_texture_transform scales, turns and then shifts, with v running down the image.
M33f image_from_uv(const tinygltf::Value* transform) {
    if (transform == nullptr) {
        return {};
    }
    const std::vector<double> offset = numbers_or(find(transform, "offset"), {0, 0});
    const std::vector<double> scale = numbers_or(find(transform, "scale"), {1, 1});
    const double angle = number_or(find(transform, "rotation"), 0);
    const double cos = std::cos(angle);
    const double sin = std::sin(angle);
    const Imath::M33d flip(1, 0, 0, 0, -1, 0, 0, 1, 1);
    const Imath::M33d moved(scale[0] * cos, -scale[0] * sin, 0, scale[1] * sin, scale[1] * cos, 0, offset[0],
                            offset[1], 1);
    return M33f(flip * moved * flip);
}

}  // namespace

Map map_of(const tinygltf::Value* extension, const std::string& key) {
    const tinygltf::Value* info = find(extension, key);
    return {index_of(find(info, "index")), std::max(index_of(find(info, "texCoord")), 0),
            find(find(info, "extensions"), "KHR_texture_transform")};
}

std::uint32_t Maps::add_color(const Map& map, std::vector<int>& uv_sets) {
    const std::uint32_t index = add_number(map, Channel::red, uv_sets);
    if (index != no_texture) {
        std::get<ImageTexture>(textures_[index]).srgb = true;
    }
    return index;
}

std::uint32_t Maps::add_roughness(const Map& map, float gloss, std::vector<int>& uv_sets) {
    const std::uint32_t index = add_number(map, Channel::red, uv_sets);
    if (index != no_texture) {
        gloss_of_texture_[index] = gloss;
    }
    return index;
}

std::uint32_t Maps::add_number(const Map& map, Channel channel, std::vector<int>& uv_sets) {
    if (map.texture < 0) {
        return no_texture;
    }
    const tinygltf::Texture& source = document_.model().textures[map.texture];
    const int image = source.source >= 0
                          ? source.source
                          : index_of(find(find(source.extensions, "EXT_texture_webp"), "source"));
    if (image < 0) {
        report_.warn("ignored a texture that has no image in a supported format");
        return no_texture;
    }
    const auto uv_set = static_cast<int>(number_or(find(map.transform, "texCoord"), map.uv_set));
    if (std::find(uv_sets.begin(), uv_sets.end(), uv_set) == uv_sets.end()) {
        if (uv_sets.size() == 2) {
            report_.warn("ignored a texture that needs a third set of texture coordinates in one material");
            return no_texture;
        }
        uv_sets.push_back(uv_set);
    }
    ImageTexture texture{.path = document_.images()[image].name,
                         .channel = channel,
                         .second_uvs = uv_set != uv_sets.front(),
                         .image_from_uv = image_from_uv(map.transform)};
    if (source.sampler >= 0) {
        const tinygltf::Sampler& sampler = document_.model().samplers[source.sampler];
        texture.filter = sampler.magFilter == TINYGLTF_TEXTURE_FILTER_NEAREST ? TextureFilter::nearest
                                                                              : TextureFilter::bilinear;
        texture.wrap_u = wrap_of(sampler.wrapS, source.sampler);
        texture.wrap_v = wrap_of(sampler.wrapT, source.sampler);
    }
    budget_.spend(static_cast<double>(texture.path.size()), "images", image);
    textures_.emplace_back(std::move(texture));
    images_.push_back(image);
    return static_cast<std::uint32_t>(textures_.size() - 1);
}

Wrap Maps::wrap_of(int mode, int sampler) const {
    switch (mode) {
        case TINYGLTF_TEXTURE_WRAP_REPEAT:
            return Wrap::repeat;
        case TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE:
            return Wrap::clamp;
        case TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT:
            return Wrap::mirror;
        default:
            document_.fail("samplers", sampler, fmt::format("unknown wrap mode {}", mode));
    }
}

void Maps::decode_images() {
    std::map<int, std::size_t> source_of_image;
    std::vector<TextureSource> sources;
    for (const int image : images_) {
        if (source_of_image.try_emplace(image, sources.size()).second) {
            sources.push_back(document_.images()[image]);
        }
    }
    const auto decoded = TextureFiles(report_).load_all(sources);
    for (std::size_t i = 0; i < textures_.size(); ++i) {
        auto& texture = std::get<ImageTexture>(textures_[i]);
        texture.image = decoded[source_of_image[images_[i]]];
        texture.srgb = texture.srgb && texture.image && !holds_floats(*texture.image);
    }
    make_roughness_images();
}

void Maps::make_roughness_images() {
    // By the image of glossiness and its factor, the textures that wait for their roughness.
    std::map<std::shared_ptr<const Image>, std::map<float, std::vector<ImageTexture*>>> waiting;
    for (const auto& [index, gloss] : gloss_of_texture_) {
        if (auto& texture = std::get<ImageTexture>(textures_[index]); texture.image) {
            auto& of_factor = waiting[texture.image];
            if (!of_factor.empty() && !of_factor.contains(gloss)) {
                budget_.spend(static_cast<double>(texel_count(*texture.image)), "images", images_[index]);
            }
            of_factor[gloss].push_back(&texture);
        }
    }
    for (const auto& [image, of_factor] : waiting) {
        for (const auto& [gloss, textures] : of_factor) {
            const auto roughness = std::make_shared<const Image>(roughness_from_gloss(*image, gloss));
            for (ImageTexture* texture : textures) {
                texture->image = roughness;
            }
        }
    }
}

}  // namespace raykiln::io::gltf
