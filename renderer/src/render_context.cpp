#include "render_context.h"

namespace raykiln {
namespace {

/// Nearly always the scene as it is. Only a close view of something far from the rest needs its own trees.
PreparedScene fit_to_view(PreparedScene scene, const RenderSettings& settings) {
    scene.set_isa(find_isa(settings.isa));
    const Projection projection(settings.camera, settings.size, scene.geometry().origin());
    if (const std::optional<V3d> origin =
            measure_view(scene.geometry(), projection, scene.isa()).nearer_origin) {
        scene.set_origin(*origin);
    }
    return scene;
}

}  // namespace

RenderContext::RenderContext(const PreparedScene& scene, const RenderSettings& render_settings)
    : settings(render_settings), prepared(fit_to_view(scene, settings)) {}

}  // namespace raykiln
