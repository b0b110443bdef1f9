#pragma once

#include "quake/entities.h"
#include "quake/game_files.h"
#include "quake/lumps.h"

namespace raykiln::io::quake {

/// The slots of the texture lump. A damaged one is a warning, and has no texels.
[[nodiscard]] std::vector<BspTexture> read_textures(const Lumps& lumps, BspGame game, Report& report);

/// Fills in the textures that the map only names, from the WADs that it lists and then from any others around
/// it. Where the WAD's has another size, the faces' axes are scaled to match.
void load_external_textures(BspWorld& world, const Entity& worldspawn, const GameFiles& files,
                            Report& report);

}  // namespace raykiln::io::quake
