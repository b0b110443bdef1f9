#pragma once

#include <span>

#include "formats/quake/files/game_files.h"
#include "formats/quake/parse/lumps.h"
#include "raykiln/scene/bsp.h"

namespace raykiln::io::quake {

/// Gives the faces their lightmaps, from the best of the map's .lit file, its BSPX lumps and its lighting
/// lump. `offsets` are those that the faces store. A face whose lightmap is damaged becomes unlit, with a
/// warning; in a map without lighting, all do.
void read_lightmaps(const Lumps& lumps, std::span<const std::uint32_t> offsets, const GameFiles& files,
                    BspWorld& world, Report& report);

}  // namespace raykiln::io::quake
