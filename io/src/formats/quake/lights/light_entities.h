#pragma once

// The light compilers' formulas, as physical lights in the units of `Rig`.

#include <optional>

#include "formats/quake/map/entities.h"
#include "raykiln/scene/light.h"
#include "report.h"

namespace raykiln::io::quake {

/// Light that comes in by the sky faces.
struct Daylight {
    std::vector<SunLight> suns{};
    Rgb dome{0};
};

struct QuakeScales {
    /// How far a light without falloff must reach.
    float world_size = 0;
    /// Worldspawn's `_dist`, or 0.
    float distance = 0;
};

/// The sun and dome keys of Quake's worldspawn.
[[nodiscard]] Daylight worldspawn_daylight(const Entity& worldspawn);

/// Quake's minimum light.
[[nodiscard]] Rgb worldspawn_least_level(const Entity& worldspawn);

/// A point or a spot. An entity that is a sun or a dome adds to `daylight` instead, and one that takes light
/// away is nothing, with a warning.
[[nodiscard]] std::optional<Light> quake_light(const Entity& entity, const Entities& entities,
                                               const QuakeScales& scales, Daylight& daylight, Report& report);
[[nodiscard]] std::optional<Light> half_life_light(const Entity& entity, const Entities& entities,
                                                   Daylight& daylight);

/// The radiance of a Half-Life texture light, from a value like that of `_light`.
[[nodiscard]] Rgb half_life_radiance(std::string_view value);

}  // namespace raykiln::io::quake
