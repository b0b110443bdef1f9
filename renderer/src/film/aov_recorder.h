#pragma once

#include <cstddef>
#include <vector>

#include "integrator/crossings.h"
#include "raykiln/scene/film.h"
#include "render_context.h"

namespace raykiln {

/// What a wave's camera rays see, or zeros where they miss. Normals face the viewer.
struct DenoiserFeatures {
    Columns3<queue_capacity> albedo{};
    Columns3<queue_capacity> normal{};
};

/// Fills a film's layers from one thread's camera rays.
class AovRecorder {
public:
    AovRecorder(const RenderContext& context, Film& film)
        : context_(context), film_(film), crossings_(context) {}

    /// The paths from `first` on are those of `samples`, with their first hits. A pixel's samples must come
    /// in order, from number 0.
    void record(const SampleQueue& samples, const PathQueue& paths, std::size_t first);

private:
    void average_features(const SampleQueue& samples, const PathQueue& paths, std::size_t first);
    void probe_centres(const SampleQueue& samples);
    bool stop_at_solid_face(const RayCrossings& along);
    void store_geometry(const V2i& pixel, const accel::Ray& ray, const accel::Hit& hit);

    const RenderContext& context_;
    Film& film_;
    CrossingFinder crossings_;
    DenoiserFeatures features_;
    std::vector<V2i> pixels_;
    std::vector<accel::Ray> rays_;
    std::vector<accel::Hit> hits_;
};

/// Warns if the scene has ids that the floats of the chosen layers cannot tell apart.
void check_id_range(const RenderContext& context, Warnings& warnings);

}  // namespace raykiln
