#pragma once

#include "formats/quake/files/game_files.h"
#include "formats/quake/parse/lumps.h"
#include "raykiln/scene/bsp.h"

namespace raykiln::io::quake {

/// Everything in a map file, and the lighting and textures that go with it, but not the palette. The result
/// passes `check_bsp`.
[[nodiscard]] BspWorld read_world(const Lumps& lumps, const GameFiles& files, Report& report);

}  // namespace raykiln::io::quake
