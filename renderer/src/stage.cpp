#include "stage.h"

#include <string>
#include <utility>

#include "raykiln/scene/internal/limits.h"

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
    : Stage(std::make_shared<const Scenery>(scene, flatten_limit), render_settings, warnings) {}

Stage::Stage(std::shared_ptr<const Scenery> prepared, const RenderSettings& render_settings,
             Warnings& warnings)
    : scenery(std::move(prepared)),
      settings(render_settings),
      isa(find_isa(settings.isa)),
      kernels(kernels_for(isa)),
      projection(settings.camera, settings.size),
      shade(make_shade_map(materials.scene(), world, lights, isa)),
      glints(projection, settings, world, materials, lights) {
    for (const std::string& warning : scenery->warnings.lines()) {
        warnings.add(warning);
    }
    const Scene& scene = materials.scene();
    if (materials.any_have(Trait::layered)) {
        kernels.tabulate_albedo(albedo);
    }
    for (std::uint32_t i = 0; i < scene.materials.size(); ++i) {
        const MaterialRecord& record = materials[i];
        if (record.transmission > 0 && record.roughness > 0 && !record.has(Trait::thin)) {
            const bool varies = scene.materials[i].ior.texture != no_texture;
            kernels.tabulate_glass(albedo, varies ? min_ior : record.ior, varies ? max_ior : record.ior);
        }
    }
}

}  // namespace raykiln
