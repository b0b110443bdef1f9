#pragma once

#include <variant>

#include "raykiln/scene/vectors.h"

namespace raykiln {

// Directions are the way that the light travels, of any length but zero.

/// A uniform sky all round.
struct AmbientLight {
    Rgb radiance{1};
};

/// A distant disc; with no diameter, a directional light.
struct SunLight {
    /// On a surface that faces the light.
    Rgb irradiance{1};
    V3f direction{0, -1, 0};
    float diameter_degrees = 0;
};

struct PointLight {
    Rgb intensity{1};
    V3f position{0};
};

/// A point light times s^2, where s falls from 1 at the inner half-angle to 0 at the outer, linearly in the
/// cosine.
struct SpotLight {
    Rgb intensity{1};
    V3f position{0};
    V3f direction{0, -1, 0};
    float inner_degrees = 0;
    float outer_degrees = 45;
};

using Light = std::variant<AmbientLight, SunLight, PointLight, SpotLight>;

}  // namespace raykiln
