#pragma once

#include "formats/quake/lights/albedo.h"
#include "formats/quake/lights/rig.h"

namespace raykiln::io::quake {

/// How the sources of a rig light some thousands of points all over a map, beside what was baked there. All
/// amounts are the brightness of levels. Sources are numbered: the rig's lights, then its texture lights.
struct LightTransfer {
    struct Contribution {
        std::uint32_t source;
        float level;
    };

    struct Point {
        /// The area that it stands for.
        float area;
        float baked;
        /// What arrives from other surfaces, if they are as bright as they were baked.
        float bounced;
        std::vector<Contribution> direct;
    };

    std::size_t sources = 0;
    std::vector<Point> points{};
};

/// Takes a bounded time, whatever the size of the map.
[[nodiscard]] LightTransfer measure_light_transfer(const BspWorld& world,
                                                   std::span<const ModelInstance> instances, const Rig& rig,
                                                   const BakedLight& baked, TextureColorCache& color_cache,
                                                   const Albedo& albedo, Report& report);

}  // namespace raykiln::io::quake
