#pragma once

#include <cstdint>
#include <memory>

#include "camera/glint_map.h"
#include "camera/projection.h"
#include "kernels.h"
#include "lights/shade_map.h"
#include "materials/albedo_table.h"
#include "raykiln/scene/settings.h"
#include "scenery.h"

namespace raykiln {

/// All that stays the same throughout a render. The settings must be sound.
struct Stage {
    Stage(const Scene& scene, const RenderSettings& render_settings, Warnings& warnings,
          std::uint64_t flatten_limit = default_flatten_limit);
    Stage(std::shared_ptr<const Scenery> prepared, const RenderSettings& render_settings, Warnings& warnings);

    std::shared_ptr<const Scenery> scenery;
    const MaterialTable& materials = scenery->materials;
    const World& world = scenery->world;
    const LightTable& lights = scenery->lights;

    RenderSettings settings;
    accel::Isa isa;
    Kernels kernels;
    Projection projection;
    ShadeMap shade;
    GlintMap glints;
    AlbedoTable albedo;
};

}  // namespace raykiln
