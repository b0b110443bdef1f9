#pragma once

#include "quake/entities.h"
#include "quake/game_files.h"
#include "quake/skins.h"
#include "raykiln/scene/light.h"

namespace raykiln::io::quake {

/// That of the first sky face, or `bsp_none`.
[[nodiscard]] std::uint32_t first_sky_texture(const BspWorld& world);

/// What the camera sees through sky faces: the sky box that the map names, or else the two layers of Quake's
/// sky `texture`, or else a plain colour.
[[nodiscard]] EnvironmentLight make_backdrop(const BspWorld& world, std::uint32_t texture,
                                             const Entity& worldspawn, const GameFiles& files,
                                             Report& report);

/// The mean, for a backdrop from `make_backdrop`.
[[nodiscard]] Rgb color_above_horizon(const EnvironmentLight& backdrop);

}  // namespace raykiln::io::quake
