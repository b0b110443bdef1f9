#pragma once

#include "formats/quake/files/game_files.h"
#include "formats/quake/map/entities.h"
#include "formats/quake/map/texture_colors.h"
#include "raykiln/scene/light.h"

namespace raykiln::io::quake {

/// Keeps the images of the sky box from being replaced by an output, whether or not they are used.
void note_sky_box(const Entity& worldspawn, const GameFiles& files);

/// What the camera sees through sky faces: the sky box that the map names, or else the two layers of Quake's
/// sky `texture`, or else a plain colour.
[[nodiscard]] EnvironmentLight make_backdrop(const BspWorld& world, std::uint32_t texture,
                                             const Entity& worldspawn, const GameFiles& files,
                                             Report& report);

/// The mean, for a backdrop from `make_backdrop`.
[[nodiscard]] Rgb color_above_horizon(const EnvironmentLight& backdrop);

}  // namespace raykiln::io::quake
