#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "conventions/srgb.h"
#include "raykiln/scene/bsp.h"
#include "raykiln/scene/texture.h"

namespace raykiln::io::quake {

[[nodiscard]] inline float brightness_of(const Rgb& color) { return (color.x + color.y + color.z) / 3; }

[[nodiscard]] inline float peak_of(const Rgb& color) { return std::max({color.x, color.y, color.z}); }

/// A colour of a palette, as one texture uses it. One that it does not use is black.
struct PaletteEntry {
    Rgb color{0};
    /// Its share of the texels, holes aside.
    float share = 0;
    /// Whether it ignores lighting.
    bool glows = false;
};

/// What becomes of each colour of a texture.
using ColorMapping = std::function<Rgb(const PaletteEntry&)>;

/// The colours of a texture, which must outlive this. One without texels is plain grey.
class TextureColors {
public:
    TextureColors(const BspWorld& world, std::uint32_t texture);

    [[nodiscard]] bool has_texels() const { return texture_ != nullptr; }
    [[nodiscard]] bool has_holes() const { return has_holes_; }
    [[nodiscard]] bool glows() const { return glows_; }
    [[nodiscard]] const std::array<PaletteEntry, 256>& entries() const { return entries_; }
    [[nodiscard]] const Rgb& mean() const { return mean_; }
    [[nodiscard]] Rgb mean(const ColorMapping& mapping) const;

    /// sRGB-encoded. Holes have no alpha and the mean colour, so that filtering brings out no fringe.
    [[nodiscard]] std::shared_ptr<const Image> image(const ColorMapping& mapping) const;

private:
    const BspTexture* texture_ = nullptr;
    std::array<PaletteEntry, 256> entries_{};
    Rgb mean_{0};
    bool has_holes_ = false;
    bool glows_ = false;
};

/// The colours of a world's textures, each made when it is first asked for.
class TextureColorCache {
public:
    explicit TextureColorCache(const BspWorld& world)
        : world_(world), color_cache_(world.textures.size() + 1) {}

    /// `texture` may be `bsp_none`.
    [[nodiscard]] const TextureColors& operator[](std::uint32_t texture);

private:
    const BspWorld& world_;
    std::vector<std::unique_ptr<const TextureColors>> color_cache_;
};

}  // namespace raykiln::io::quake
