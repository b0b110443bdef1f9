#pragma once

#include <cstdint>

#include "camera/glint_map.h"
#include "camera/projection.h"
#include "geometry/world.h"
#include "lights/light_table.h"
#include "lights/shade_map.h"
#include "materials/albedo_table.h"
#include "materials/material_table.h"
#include "raykiln/scene/settings.h"
#include "wide/kernels.h"

namespace raykiln {

/// All that stays the same throughout a render.
struct Stage {
    /// The scene must outlive the stage. Throws `Error` for what cannot be rendered.
    Stage(const Scene& scene, const RenderSettings& render_settings, Warnings& warnings,
          std::uint64_t flatten_limit = default_flatten_limit);

    RenderSettings settings;
    accel::Isa isa;
    Kernels kernels;
    Projection projection;
    MaterialTable materials;
    World world;
    LightTable lights;
    ShadeMap shade;
    GlintMap glints;
    AlbedoTable albedo;
};

}  // namespace raykiln
