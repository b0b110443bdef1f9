#pragma once

#include <optional>

#include "raykiln/scene/scene.h"

namespace raykiln {

/// Places `camera` for a three-quarter view that the scene just fills, keeping its up vector, field of view
/// and shape. The view is centred on `target` if there is one. Throws `Error` if floats cannot reach so far.
[[nodiscard]] Camera frame_scene(const Scene& scene, Camera camera, const std::optional<V3f>& target);

}  // namespace raykiln
