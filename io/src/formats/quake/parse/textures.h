#pragma once

#include <vector>

#include "formats/quake/parse/lumps.h"
#include "raykiln/scene/bsp.h"

namespace raykiln::io::quake {

/// The slots of the texture lump. A damaged one is a warning, and has no texels.
[[nodiscard]] std::vector<BspTexture> read_textures(const Lumps& lumps, BspGame game, Report& report);

}  // namespace raykiln::io::quake
