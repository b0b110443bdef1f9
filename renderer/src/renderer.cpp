#include "raykiln/renderer/renderer.h"

#include "film/aov_recorder.h"
#include "integrator/wavefront.h"
#include "raykiln/scene/internal/check.h"

namespace raykiln {
namespace {

PreparedScene check_and_prepare(const Scene& scene, const RenderSettings& settings) {
    check_settings(settings);
    check_scene(scene);
    return PreparedScene(scene, find_isa(settings.isa));
}

}  // namespace

struct Renderer::State {
    State(const PreparedScene& prepared, const RenderSettings& settings)
        : scene(prepared), context(prepared, settings) {}

    /// As it was given, since the context's may have been fitted to its view.
    PreparedScene scene;
    RenderContext context;
};

Renderer::Renderer(const Scene& scene, const RenderSettings& settings, Warnings& warnings)
    : Renderer(check_and_prepare(scene, settings), settings, warnings) {}

Renderer::Renderer(const Renderer& other, const RenderSettings& settings, Warnings& warnings)
    : Renderer(other.state_->scene, settings, warnings) {}

Renderer::Renderer(const PreparedScene& scene, const RenderSettings& settings, Warnings& warnings) {
    check_settings(settings);
    state_ = std::make_unique<const State>(scene, settings);
    state_->context.prepared.report(warnings);
    check_id_range(state_->context, warnings);
}

Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

RenderStatistics Renderer::add_samples(Film& film, const Pass& pass) const {
    return trace_samples(state_->context, film, pass);
}

accel::Statistics Renderer::tree_statistics() const { return state_->context.geometry.bvh().statistics(); }

}  // namespace raykiln
