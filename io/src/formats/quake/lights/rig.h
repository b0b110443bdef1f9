#pragma once

#include <map>
#include <vector>

#include "formats/quake/files/game_files.h"
#include "formats/quake/map/baked_light.h"
#include "formats/quake/map/model_instances.h"
#include "raykiln/scene/light.h"

namespace raykiln::io::quake {

/// What lights a traced map. An irradiance of pi is level 1, at which a texture shows its own colours.
struct Rig {
    /// Points, spots, suns and a dome.
    std::vector<Light> lights{};
    /// The radiance of the faces with a texture.
    std::map<std::uint32_t, Rgb> texture_lights{};
    /// The level that every face has without any light.
    Rgb minimum_light{0};
};

/// The lights that a map's compiler saw, about as strong as its formulas make them.
[[nodiscard]] Rig make_rig(const BspWorld& world, const Entities& entities,
                           std::span<const ModelInstance> instances, const BakedLight& baked,
                           const GameFiles& files, Report& report);

/// Lets the light out of the brush models that have one inside, as the compilers do for all.
void unshadow_light_fixtures(const BspWorld& world, const Rig& rig, std::span<ModelInstance> instances,
                             Report& report);

}  // namespace raykiln::io::quake
