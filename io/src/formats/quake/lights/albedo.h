#pragma once

#include "formats/quake/map/model_instances.h"
#include "formats/quake/map/texture_colors.h"

namespace raykiln::io::quake {

/// The games' textures were painted as finished pictures. As reflectances they are as dark as coal, and would
/// bounce no light. So tracing multiplies them by a gain and divides the lights by it, which leaves direct
/// light as it was.
class Albedo {
public:
    /// Chooses the greatest gain at which few of the map's texels have to be held back.
    Albedo(const BspWorld& world, std::span<const ModelInstance> instances, TextureColorCache& color_cache);

    [[nodiscard]] float gain() const { return gain_; }
    [[nodiscard]] Rgb operator()(const PaletteEntry& palette_entry) const;

private:
    float gain_ = 1;
};

}  // namespace raykiln::io::quake
