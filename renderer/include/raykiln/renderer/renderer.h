#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "raykiln/accel/bvh.h"
#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/film.h"
#include "raykiln/scene/scene.h"
#include "raykiln/scene/settings.h"

namespace raykiln {

/// What one call of `Renderer::add_samples` did.
struct RenderStatistics {
    std::uint64_t samples = 0;
    std::uint64_t path_rays = 0;
    std::uint64_t shadow_rays = 0;
    /// Samples that were not finite, and were counted as black.
    std::uint64_t bad_samples = 0;
};

/// Is told the share of the work that is done, from any thread but never from two at once.
using ProgressCallback = std::function<void(double share)>;

/// An unbiased path tracer. It runs in the caller's TBB arena.
class Renderer {
public:
    /// Prepares a scene, which must outlive the renderer. Throws `Error` for what cannot be rendered.
    Renderer(const Scene& scene, const RenderSettings& settings, Warnings& warnings);
    Renderer(Renderer&&) noexcept;
    Renderer& operator=(Renderer&&) noexcept;
    ~Renderer();

    /// Adds the samples numbered [first, end) to every pixel of the film. The result is the same to the last
    /// bit however the work is divided: among threads, into windows, or into consecutive ranges.
    RenderStatistics add_samples(Film& film, std::uint32_t first, std::uint32_t end,
                                 const ProgressCallback& progress = {}) const;

    [[nodiscard]] accel::Statistics tree_statistics() const;

private:
    struct Prepared;
    std::unique_ptr<const Prepared> prepared_;
};

}  // namespace raykiln
