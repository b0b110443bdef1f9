#pragma once

#include <cstddef>
#include <vector>

#include "paths/queues.h"
#include "raykiln/scene/film.h"
#include "stage.h"

namespace raykiln {

/// What a wave's camera rays see, or zeros where they miss. Normals face the viewer.
struct Guides {
    Columns3<queue_capacity> albedo{};
    Columns3<queue_capacity> normal{};
};

/// Fills a film's layers from one thread's camera rays.
class AovRecorder {
public:
    AovRecorder(const Stage& stage, Film& film) : stage_(stage), film_(film) {}

    /// The paths from `first` on are those of `samples`, with their first hits. A pixel's samples must come
    /// in order, from number 0.
    void record(const SampleQueue& samples, const PathQueue& paths, std::size_t first);

private:
    void average_guides(const SampleQueue& samples, const PathQueue& paths, std::size_t first);
    void probe_centres(const SampleQueue& samples);
    [[nodiscard]] bool is_solid(const accel::Hit& hit) const;
    void store_geometry(const V2i& pixel, const accel::Hit& hit);

    const Stage& stage_;
    Film& film_;
    Guides guides_;
    std::vector<V2i> pixels_;
    std::vector<accel::Ray> rays_;
    std::vector<accel::Hit> hits_;
};

/// Warns if the scene has ids that the floats of the chosen layers cannot tell apart.
void check_id_range(const Stage& stage, Warnings& warnings);

}  // namespace raykiln
