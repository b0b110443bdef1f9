#pragma once

#include "formats/quake/files/game_files.h"
#include "formats/quake/map/entities.h"

namespace raykiln::io::quake {

/// Fills in the textures that the map only names, from the WADs that it lists and then from any others around
/// it. Where the WAD's has another size, the faces' axes are scaled to match.
void load_external_textures(BspWorld& world, const Entity& worldspawn, const GameFiles& files,
                            Report& report);

}  // namespace raykiln::io::quake
