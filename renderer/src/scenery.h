#pragma once

#include <cstdint>

#include "geometry/world.h"
#include "lights/light_table.h"
#include "materials/material_table.h"

namespace raykiln {

/// A scene, prepared for any camera and settings.
struct Scenery {
    /// The scene must be sound, and outlive the scenery.
    Scenery(const Scene& scene, std::uint64_t flatten_limit);

    /// Of the preparation.
    Warnings warnings;
    MaterialTable materials;
    World world;
    LightTable lights;
    /// Whether any material lets some rays pass, and so needs masks or the hit filter.
    bool is_selective = false;
    bool has_sky_faces = false;
};

}  // namespace raykiln
