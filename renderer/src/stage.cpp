#include "stage.h"

#include <algorithm>
#include <string>

namespace raykiln {
namespace {

accel::Isa find_isa(const std::string& wanted) {
    std::string choices;
    for (const accel::Isa isa : accel::supported_isas()) {
        if (wanted.empty() || wanted == accel::name(isa)) {
            return isa;
        }
        choices += (choices.empty() ? "" : ", ") + std::string(accel::name(isa));
    }
    throw Error("this processor has no instruction set \"" + wanted + "\"; it has " + choices);
}

}  // namespace

Stage::Stage(const Scene& scene, const RenderSettings& render_settings, Warnings& warnings,
             std::uint64_t flatten_limit)
    : settings(render_settings),
      isa(find_isa(settings.isa)),
      kernels(kernels_for(isa)),
      projection(settings.camera, settings.size),
      materials(scene, warnings),
      world(scene, flatten_limit),
      lights(scene, world, materials, warnings),
      shade(make_shade_map(scene, world, lights, isa)),
      glints(projection, settings, world, materials, lights) {
    if (materials.any_have(Trait::layered)) {
        kernels.tabulate_albedo(albedo);
    }
    for (std::uint32_t i = 0; i < scene.materials.size(); ++i) {
        const MaterialRecord& record = materials[i];
        if (record.transmission > 0 && record.roughness > 0 && !record.has(Trait::thin)) {
            const bool varies = scene.materials[i].ior.texture != no_texture;
            const float ior = std::max(record.ior, 1 / max_ior);
            kernels.tabulate_glass(albedo, varies ? 1 / max_ior : ior, varies ? max_ior : ior);
        }
    }
}

}  // namespace raykiln
