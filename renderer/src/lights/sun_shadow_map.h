#pragma once

#include <cstdint>
#include <vector>

#include "geometry/geometry.h"
#include "lights/distant_lights.h"

namespace raykiln {

/// A coarse shadow map of a lone sun. Indoors, nearly all shadow rays start deep in its shade, and roulette
/// can spare most of those. It is only a guess: where it errs, there is more noise but no bias.
struct SunShadowMap {
    static constexpr std::uint32_t side = 256;

    /// From the corner, a point's dot products with these are its shares of the map's width and height, and
    /// its depth along the light.
    V3f corner{0};
    V3f across{0};
    V3f down{0};
    V3f along{0};
    /// For each cell, the depth beyond which no sunlight is expected. Empty where the map would not pay.
    std::vector<float> depths{};
};

[[nodiscard]] SunShadowMap make_sun_shadow_map(const Scene& scene, const Geometry& geometry,
                                               const DistantLights& lights, accel::Isa isa);

}  // namespace raykiln
