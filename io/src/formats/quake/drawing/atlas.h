#pragma once

#include "formats/quake/map/baked_light.h"

namespace raykiln::io::quake {

/// All the lightmaps of a world, which must outlive this, in one image.
class LightmapAtlas {
public:
    LightmapAtlas(const BspWorld& world, const BakedLight& light);

    /// The level that the image's white stands for. Double brightness in encoded values is about 4.6.
    static constexpr float greatest_level = 16;

    [[nodiscard]] const std::shared_ptr<const Image>& image() const { return image_; }
    /// For a point of a face's model. A face without a lightmap gets a black texel.
    [[nodiscard]] V2f uv(std::uint32_t face, const V3f& point) const;

private:
    [[nodiscard]] V2i pack();

    const BspWorld& world_;
    /// Where each face's first sample lies.
    std::vector<V2i> places_;
    std::shared_ptr<const Image> image_;
};

}  // namespace raykiln::io::quake
