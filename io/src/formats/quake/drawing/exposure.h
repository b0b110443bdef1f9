#pragma once

#include <span>

#include "formats/quake/map/baked_light.h"
#include "raykiln/scene/camera.h"

namespace raykiln::io::quake {

/// Sets each camera's exposure from the textures and lightmaps that it sees, so that it does not depend on
/// the choice of lighting. `sky` is the mean colour behind sky faces. Takes a bounded time.
void meter_cameras(std::span<Camera> cameras, const BspWorld& world, const BakedLight& baked,
                   TextureColorCache& color_cache, const Rgb& sky);

}  // namespace raykiln::io::quake
