#include "raykiln/renderer/renderer.h"

#include "paths/aov_recorder.h"
#include "paths/wavefront.h"
#include "raykiln/scene/internal/check.h"

namespace raykiln {

struct Renderer::Prepared : Stage {
    using Stage::Stage;
};

Renderer::Renderer(const Scene& scene, const RenderSettings& settings, Warnings& warnings) {
    check_settings(settings);
    check_scene(scene);
    prepared_ = std::make_unique<const Prepared>(scene, settings, warnings);
    check_id_range(*prepared_, warnings);
}

Renderer::Renderer(const Renderer& other, const RenderSettings& settings, Warnings& warnings) {
    check_settings(settings);
    prepared_ = std::make_unique<const Prepared>(other.prepared_->scenery, settings, warnings);
    check_id_range(*prepared_, warnings);
}

Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

RenderStatistics Renderer::add_samples(Film& film, const Pass& pass) const {
    return trace_samples(*prepared_, film, pass);
}

accel::Statistics Renderer::tree_statistics() const { return prepared_->world.bvh().statistics(); }

}  // namespace raykiln
