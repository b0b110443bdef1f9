#pragma once

#include <map>

#include "formats/quake/files/game_files.h"
#include "formats/quake/map/baked_light.h"

namespace raykiln::io::quake {

/// The radiance of the textures that emit in a Half-Life map. They are named by `info_texlights`,
/// `light_surface` and .rad files; without any of those, they are guessed from the lightmaps.
[[nodiscard]] std::map<std::uint32_t, Rgb> find_texture_lights(const BspWorld& world,
                                                               const Entities& entities,
                                                               const BakedLight& baked,
                                                               const GameFiles& files, Report& report);

}  // namespace raykiln::io::quake
