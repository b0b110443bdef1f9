#pragma once

#include "raykiln/renderer/renderer.h"

namespace raykiln {

/// Whether the scene has lamps of no agreed scale. glTF's are in candela and lux, but some files mean a white
/// of 1 and others a real room or real daylight.
[[nodiscard]] bool needs_metering(const Scene& scene);

struct Metering {
    /// In quarter stops. It is 0 unless the picture would be burnt out or nearly black.
    float stops;
    Renderer trial;
};

/// Finds the exposure by a tiny trial render.
[[nodiscard]] Metering meter(const Scene& scene, const Camera& camera);

}  // namespace raykiln
