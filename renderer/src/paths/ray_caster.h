#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "paths/queues.h"
#include "stage.h"

namespace raykiln {

enum class Reach { local, distant };

/// Casts one thread's queues of rays, and applies all that a ray crosses on its way without scattering:
/// cut-outs, blended and additive surfaces, thin glass, and openings to the sky.
class RayCaster {
public:
    explicit RayCaster(const Stage& stage);

    /// Finds the hits of the paths from `first` on, and queues the light of additive surfaces before them.
    void find_hits(PathQueue& paths, std::size_t first, bool from_camera, ContributionQueue& shown);

    /// Leaves in `queue.light` what arrives of it.
    void drop_shadowed(ShadowQueue& queue, Reach reach, bool coherent);

private:
    /// What a face does to a ray. The hit filter may be asked about a face more than once and in any order,
    /// so it only notes these, and they are applied afterwards.
    struct Crossing {
        std::size_t ray = 0;
        accel::Hit hit{};
        Rgb tint{1};
        Rgb glow{0};
        /// For a shadow ray, what passes of a scattered ray that goes the same way; for a scattered ray, 0 if
        /// a shadow ray would be stopped.
        Rgb other_tint{1};
        /// For `PathQueue::passing`, if the ray stops here.
        float passing = 0;
    };

    [[nodiscard]] const Material& material_at(const accel::Hit& hit) const;
    [[nodiscard]] bool stops_path(const PathQueue& paths, std::size_t i, const accel::Hit& hit);
    [[nodiscard]] bool stops_light(const accel::Ray& ray, std::size_t i, const accel::Hit& hit);
    void find_blocked(std::span<accel::Ray> rays, Reach reach, bool coherent);
    void tint_light(ShadowQueue& queue);
    void block_by_steps(StepQueue& steps);

    /// Calls `apply(ray, its crossings from near to far)`, and forgets them.
    template <class Apply>
    void take_crossings(Apply apply);

    const Stage& stage_;
    bool selective_;
    bool has_sky_;
    std::vector<Crossing> crossings_;
    Column<std::uint8_t> blocked_{};
    Column<std::uint8_t> step_blocked_{};
    /// Where shadow rays end, if the scene has sky faces.
    std::vector<accel::Hit> shadow_hits_;
};

}  // namespace raykiln
