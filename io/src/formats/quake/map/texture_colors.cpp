#include "formats/quake/map/texture_colors.h"

#include <utility>

#include "formats/quake/files/palette.h"

namespace raykiln::io::quake {
namespace {

constexpr std::size_t first_fullbright = 224;
constexpr std::size_t hole_index = 255;
constexpr float placeholder_grey = 0.18F;

}  // namespace

TextureColors::TextureColors(const BspWorld& world, std::uint32_t texture) {
    if (texture == bsp_none || world.textures[texture].mips.empty()) {
        entries_[0] = {.color = Rgb(placeholder_grey), .share = 1};
        mean_ = entries_[0].color;
        return;
    }
    texture_ = &world.textures[texture];
    std::array<std::size_t, 256> counts{};
    for (const std::uint8_t index : texture_->mips[0]) {
        ++counts[index];
    }
    const std::size_t holes =
        texture_->kind == BspTextureKind::masked ? std::exchange(counts[hole_index], 0) : 0;
    has_holes_ = holes > 0;
    const auto total = static_cast<float>(std::max<std::size_t>(texture_->mips[0].size() - holes, 1));
    const bool is_shared = texture_->palette.empty();
    const std::vector<std::uint8_t> palette = !is_shared              ? texture_->palette
                                              : world.palette.empty() ? grey_palette()
                                                                      : world.palette;
    for (std::size_t i = 0; i < entries_.size(); ++i) {
        if (counts[i] == 0) {
            continue;
        }
        const Rgb encoded(palette[3 * i], palette[3 * i + 1], palette[3 * i + 2]);
        entries_[i] = {.color = decode_srgb(encoded / 255),
                       .share = static_cast<float>(counts[i]) / total,
                       .glows = is_shared && world.game == BspGame::quake && i >= first_fullbright};
        mean_ += entries_[i].color * entries_[i].share;
        glows_ = glows_ || entries_[i].glows;
    }
}

Rgb TextureColors::mean(const ColorMapping& mapping) const {
    Rgb sum(0);
    for (const PaletteEntry& palette_entry : entries_) {
        sum += palette_entry.share > 0 ? mapping(palette_entry) * palette_entry.share : Rgb(0);
    }
    return sum;
}

std::shared_ptr<const Image> TextureColors::image(const ColorMapping& mapping) const {
    std::array<std::array<std::uint8_t, 4>, 256> bytes_of_index{};
    for (std::size_t i = 0; i < entries_.size(); ++i) {
        const bool is_hole = has_holes_ && i == hole_index;
        if (entries_[i].share == 0 && !is_hole) {
            continue;
        }
        const Rgb encoded = encode_srgb(is_hole ? mean(mapping) : mapping(entries_[i]));
        bytes_of_index[i] = {byte_of(encoded.x), byte_of(encoded.y), byte_of(encoded.z),
                             byte_of(is_hole ? 0 : 1)};
    }
    const int channels = has_holes_ ? 4 : 3;
    std::vector<std::uint8_t> texels(texture_->mips[0].size() * channels);
    std::uint8_t* next = texels.data();
    for (const std::uint8_t index : texture_->mips[0]) {
        next = std::copy_n(bytes_of_index[index].data(), channels, next);
    }
    return std::make_shared<const Image>(Image{
        static_cast<int>(texture_->width), static_cast<int>(texture_->height), channels, std::move(texels)});
}

const TextureColors& TextureColorCache::operator[](std::uint32_t texture) {
    std::unique_ptr<const TextureColors>& texture_colors =
        texture == bsp_none ? color_cache_.back() : color_cache_[texture];
    if (!texture_colors) {
        texture_colors = std::make_unique<const TextureColors>(world_, texture);
    }
    return *texture_colors;
}

}  // namespace raykiln::io::quake
