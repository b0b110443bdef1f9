#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "integrator/crossings.h"
#include "integrator/queues.h"

namespace raykiln {

enum class Reach { local, distant };

/// Casts one thread's queues of rays, and applies all that a ray crosses on its way without scattering.
class RayCaster {
public:
    explicit RayCaster(const RenderContext& context) : context_(context), crossings_(context) {}

    /// Finds the hits of the paths from `first` on, and queues the light of additive surfaces before them.
    void find_hits(PathQueue& paths, std::size_t first, bool from_camera, ContributionQueue& additive);

    /// Leaves in `queue.light` what arrives of it.
    void drop_shadowed(ShadowQueue& queue, Reach reach, bool coherent);

private:
    bool follow_path(const RayCrossings& along, PathQueue& paths, std::size_t path,
                     ContributionQueue& additive) const;
    bool follow_shadow_ray(const RayCrossings& along, ShadowQueue& queue, std::size_t ray);

    void find_blockers(std::span<const accel::Ray> rays, bool coherent);
    void trace_undecided(ShadowQueue& queue, bool ends_at_sky, bool coherent);
    void block_by_offset_rays(OffsetRayQueue& offsets);

    const RenderContext& context_;
    CrossingFinder crossings_;
    Column<std::uint8_t> blocked_{};
    Column<std::uint8_t> offset_blocked_{};
    /// 1 for the shadow rays that need the transmittance stage.
    Column<std::uint8_t> is_undecided_{};
    /// Those rays, with their places in the queue and their hits.
    std::vector<accel::Ray> undecided_rays_;
    std::vector<std::size_t> undecided_;
    std::vector<accel::Hit> undecided_hits_;
};

}  // namespace raykiln
