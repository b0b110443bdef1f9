#pragma once

#include "formats/quake/drawing/materials.h"

namespace raykiln::io::quake {

/// The drawn faces of an instance, in world coordinates and without cracks. With an atlas, they get second
/// texture coordinates for it.
[[nodiscard]] Mesh make_mesh(const BspWorld& world, const ModelInstance& instance, Materials& materials,
                             const LightmapAtlas* atlas, Report& report);

}  // namespace raykiln::io::quake
