#pragma once

#include "raykiln/scene/scene.h"

namespace raykiln {

/// Whether the scene has lamps of no agreed scale. glTF's are in candela and lux, but some files mean a white
/// of 1 and others a real room or real daylight.
[[nodiscard]] bool needs_metering(const Scene& scene);

/// The exposure, in quarter stops, that a tiny trial render asks for. It is 0 unless the picture would be
/// burnt out or nearly black.
[[nodiscard]] float metered_stops(const Scene& scene, const Camera& camera);

}  // namespace raykiln
