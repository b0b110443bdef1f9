#include "raykiln/renderer/renderer.h"

#include "paths/aov_recorder.h"
#include "paths/wavefront.h"

namespace raykiln {

struct Renderer::Prepared : Stage {
    using Stage::Stage;
};

Renderer::Renderer(const Scene& scene, const RenderSettings& settings, Warnings& warnings)
    : prepared_(std::make_unique<const Prepared>(scene, settings, warnings)) {
    check_id_range(scene, *prepared_, warnings);
}

Renderer::Renderer(Renderer&&) noexcept = default;
Renderer& Renderer::operator=(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

RenderStatistics Renderer::add_samples(Film& film, const Pass& pass) const {
    return trace_samples(*prepared_, film, pass);
}

accel::Statistics Renderer::tree_statistics() const { return prepared_->world.bvh().statistics(); }

}  // namespace raykiln
