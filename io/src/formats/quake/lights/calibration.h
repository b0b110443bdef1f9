#pragma once

#include "formats/quake/lights/light_transfer.h"

namespace raykiln::io::quake {

/// Scales each source of a rig, so that the places it lights are as bright as they were baked. The compiler's
/// options are not in the map, and its formulas are not physical, so no fixed conversion would do. Warns if
/// much of the baked light has no source. Changes nothing if nothing was baked.
void calibrate(Rig& rig, const LightTransfer& transfer, Report& report);

/// Multiplies the lights and the texture lights.
void scale_sources(Rig& rig, float factor);

}  // namespace raykiln::io::quake
