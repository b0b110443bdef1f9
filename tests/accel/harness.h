#pragma once

// Runs rays through every kernel and instruction set.

#include <array>
#include <string>

#include "samples.h"
#include "support/catch.h"

namespace raykiln::accel::test {

enum class Kernel { single, batch, coherent };
inline constexpr std::array kernels{Kernel::single, Kernel::batch, Kernel::coherent};

/// One way of casting rays. The filter always sees positions in `rays`, even from the single-ray call.
struct Route {
    Isa isa;
    Kernel kernel;

    [[nodiscard]] std::vector<Hit> nearest(const Bvh& bvh, std::span<const Ray> rays,
                                           const HitFilter& filter = {}) const;
    [[nodiscard]] std::vector<std::uint8_t> blocked(const Bvh& bvh, std::span<const Ray> rays,
                                                    const HitFilter& filter = {}) const;
};

/// Calls `check` for each kernel of each instruction set that this processor has.
void on_every_route(const std::function<void(const Route&)>& check);

/// Requires `is_right(i)` for each ray, and shows the first that fails.
void require_of_each(std::span<const Ray> rays, std::span<const Hit> hits,
                     const std::function<bool(std::size_t)>& is_right);

void require_same_bits(std::span<const Ray> rays, std::span<const Hit> hits, std::span<const Hit> expected);

/// For each instruction set, requires that all kernels give the same bits and that occlusion agrees with
/// them. Then hands the hits to `check`.
void cast_everywhere(const Bvh& bvh, std::span<const Ray> rays, const HitFilter& filter,
                     const std::function<void(const std::vector<Hit>&)>& check);

/// Requires every route to agree with the oracle. To show that the rays test anything, at least
/// `least_hit_share` of them must certainly hit.
void check_against_oracle(const World& world, std::span<const Ray> rays, double least_hit_share,
                          const HitFilter& filter = {});

/// Checks `rays_at` the shape against the oracle, in every setting.
void check_shape(const Shape& shape, std::size_t rays);

/// Requires every route, in every exact setting, to give these face numbers.
void require_faces(const Shape& shape, const std::vector<Ray>& rays, const std::vector<std::uint32_t>& faces);

}  // namespace raykiln::accel::test
