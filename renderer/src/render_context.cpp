#include "render_context.h"

namespace raykiln {
namespace {

PreparedScene fitted(PreparedScene scene, const RenderSettings& settings) {
    scene.set_isa(find_isa(settings.isa));
    scene.fit_to_view(settings.camera, settings.size);
    return scene;
}

}  // namespace

RenderContext::RenderContext(const PreparedScene& scene, const RenderSettings& render_settings)
    : settings(render_settings), prepared(fitted(scene, settings)) {}

}  // namespace raykiln
