#pragma once

#include <memory>
#include <span>

#include "caustics/refracted_light.h"
#include "integrator/ray_caster.h"
#include "integrator/shadow_caster.h"
#include "integrator/shadow_catcher.h"
#include "raykiln/renderer/renderer.h"

namespace raykiln {

/// Takes one thread's paths from vertex to vertex, and sums the light that they find.
class PathTracer {
public:
    /// A path's slot is its place in `values`, which start as black and opaque.
    PathTracer(const RenderContext& context, const Gathering& gathering, std::span<SampleValue> values,
               const Guiding& guiding = {});

    [[nodiscard]] PathQueue& paths() { return paths_; }
    [[nodiscard]] RayCaster& caster() { return caster_; }
    [[nodiscard]] RenderStatistics& statistics() { return statistics_; }

    /// Takes the paths from `first` on to their next vertex.
    void find_hits(std::size_t first, RayKind kind);

    /// Lights them there, and sends them on. Returns the unlit colours that they have met, until the next
    /// call.
    std::span<const Contribution> shade(std::size_t first, RayKind kind);

    /// Starts the samples, and follows them until all have ended.
    void trace(const SampleQueue& samples);

    /// Empties the queue.
    void add_light(ContributionQueue& queue);

    /// Gives the finished samples of a pixel their shadows and their background, and returns them.
    std::span<const SampleValue> finish(const V2i& pixel, std::size_t first_slot, std::size_t count);

private:
    std::span<const Contribution> shade_queue(PathQueue& paths, std::size_t first, bool coherent);
    void cast_shadows(ShadowQueue& queue, Reach reach, bool coherent);
    void add_photons();
    void add_background();

    const RenderContext& context_;
    std::span<SampleValue> values_;
    RayCaster caster_;
    ShadowCaster shadows_;
    RenderStatistics statistics_;
    PathQueue paths_;
    LightQueues lights_;
    /// Null in scenes that do not need them.
    std::unique_ptr<BeamQueue> beams_;
    std::unique_ptr<RefractedLight> refracted_;
    std::unique_ptr<ShadowCatcher> catcher_;
};

}  // namespace raykiln
