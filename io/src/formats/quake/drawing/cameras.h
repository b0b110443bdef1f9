#pragma once

#include <vector>

#include "formats/quake/map/entities.h"
#include "raykiln/scene/camera.h"

namespace raykiln::io::quake {

/// The intermission views, then the player's start, then all other starts. A map without any gets a camera
/// in its largest open space, if it has one.
[[nodiscard]] std::vector<Camera> make_cameras(const BspWorld& world, const Entities& entities);

}  // namespace raykiln::io::quake
