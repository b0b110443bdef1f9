#pragma once

#include <cstdint>

#include "albedo_table.h"
#include "glint_map.h"
#include "kernels.h"
#include "light_table.h"
#include "material_table.h"
#include "projection.h"
#include "raykiln/scene/settings.h"
#include "shade_map.h"
#include "world.h"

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
