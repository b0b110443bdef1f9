#pragma once

#include <bitset>

#include "formats/quake/map/entities.h"
#include "formats/quake/map/texture_colors.h"

namespace raykiln::io::quake {

/// A map's lightmaps at the start of a game, as levels: linear factors on the textures' colours.
class BakedLight {
public:
    /// The world must outlive this.
    BakedLight(const BspWorld& world, const Entities& entities, TextureColorCache& color_cache);

    /// For a face that has a lightmap.
    [[nodiscard]] Rgb level(const BspFace& face, std::uint32_t x, std::uint32_t y) const;
    /// The sample nearest to a point of the face's model; black if it has no lightmap.
    [[nodiscard]] Rgb level_near(const BspFace& face, const V3f& point) const;

private:
    struct Reference {
        Rgb encoded;
        Rgb linear;
    };

    const BspWorld& world_;
    std::bitset<256> styles_off_;
    /// The mean colour of each texture, and lastly that of a face without one.
    std::vector<Reference> references_;
};

}  // namespace raykiln::io::quake
