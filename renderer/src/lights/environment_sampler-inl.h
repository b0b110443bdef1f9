// Directions in proportion to the environment's radiance, times a guess of the BSDF.

#if defined(RAYKILN_RENDERER_ENVIRONMENT_SAMPLER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_ENVIRONMENT_SAMPLER_INL_H
#undef RAYKILN_RENDERER_ENVIRONMENT_SAMPLER_INL_H
#else
#define RAYKILN_RENDERER_ENVIRONMENT_SAMPLER_INL_H
#endif

#include "lights/environment-inl.h"
#include "materials/bsdf-inl.h"
#include "sampling/choice-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

struct EnvironmentSample {
    Vec3 direction;
    EnvironmentValue value;
    /// The true density over `value.pdf`.
    Float pdf_ratio;
};

/// A guess of how well a matte surface takes the light of a region. It is never 0, as the region has no sharp
/// bounds.
RAYKILN_WIDE Float region_cosine(const Environment::Region& region, const Vec3& normal, Mask transmits) {
    // Gloss reflects well at angles where the cosine is small.
    constexpr float least_above_horizon = 0.2F;
    constexpr float below_horizon = 0.02F;
    const Float signed_cosine = dot(broadcast(region.mean_direction), normal);
    const Float cosine = select(transmits, abs(signed_cosine), signed_cosine);
    return max(max(cosine, below_horizon), min(cosine + region.spread, least_above_horizon));
}

/// The same for gloss: a lobe with the tails of GGX, blurred by the region's spread.
RAYKILN_WIDE Float region_gloss(const Environment::Region& region, const GlossLobe& lobe) {
    const Float squared_width = lobe.squared_angle + region.spread * region.spread / 2;
    const Float squared_chord = mul_add(dot(broadcast(region.axis), lobe.axis), -2, 2);
    return squared_width / square(squared_width + squared_chord);
}

/// Picks a region by what it gives a vertex, and goes on by hierarchical warping, which keeps points
/// stratified (Clarberg et al. 2005, "Wavelet importance sampling"). The sky must have levels.
class EnvironmentSampler {
public:
    HWY_NOINLINE EnvironmentSampler(const Environment& sky, const Vec3& normal, Mask transmits,
                                    const GlossLobe& gloss)
        : sky_(sky) {
        // The rest is for what the lobe's likeness misses.
        constexpr float trust_in_gloss = 0.9F;
        const Mask is_glossy = gloss.share > 0;
        if (!any(is_glossy)) {
            weigh([&](const Environment::Region& region)
                      HWY_ATTR { return region_cosine(region, normal, transmits); });
            return;
        }
        const GlossLobe lobe{select(is_glossy, gloss.share * trust_in_gloss, 0),
                             select(is_glossy, gloss.axis, {0, 0, 1}),
                             select(is_glossy, gloss.squared_angle, 1)};
        weigh([&](const Environment::Region& region) HWY_ATTR {
            return lerp(region_cosine(region, normal, transmits), region_gloss(region, lobe), lobe.share);
        });
    }

    /// `EnvironmentSample::pdf_ratio` of any direction.
    HWY_NOINLINE Float pdf_ratio(const Vec3& direction) const {
        constexpr std::uint32_t side = 1U << EnvironmentMap::region_level;
        const Vec2 place = place_in_environment(sky_, direction).first;
        const UInt region =
            gather(sky_.map->region_of_square.data(), cell_at(place.y, side) * side + cell_at(place.x, side));
        return (sum_before(region + 1U) - sum_before(region)) /
               (total_ * load_quad(records_at(sky_.regions.data(), region), 0).w);
    }

    HWY_NOINLINE EnvironmentSample sample(Vec2 u) const {
        const Float target = u.x * total_;
        UInt region = 0U;
        for (std::size_t i = 1; i < sky_.regions.size(); ++i) {
            region = region + select(load(&sums_[i * lanes]) <= target, UInt(1U), 0U);
        }
        const Float before = sum_before(region);
        const Float weight = sum_before(region + 1U) - before;
        u.x = min(saturate((target - before) / weight), below_one);
        const auto [start, share] = load_quad(records_at(sky_.regions.data(), region), 0);
        UInt x = as_uint(start.x);
        UInt y = as_uint(start.y);
        Float in_image = 0;
        for (std::uint32_t level = 0; level < sky_.map->levels.size(); ++level) {
            const Mask begun = as_uint(start.z) < level + 1;
            if (!any(begun)) {
                continue;
            }
            const UInt number = select(begun, (y << static_cast<int>(level)) + x, 0U);
            const Quad weights = load_quad(records_at(sky_.map->levels[level].data(), number), 0);
            Vec2 rest = u;
            const Mask lower = takes_second(weights.xyz.x + weights.xyz.y, weights.xyz.z + weights.w, rest.y);
            const Float left = select(lower, weights.xyz.z, weights.xyz.x);
            const Float right = select(lower, weights.w, weights.xyz.y);
            const Mask rightward = takes_second(left, right, rest.x);
            x = select(begun, select(rightward, x + x + 1U, x + x), x);
            y = select(begun, select(lower, y + y + 1U, y + y), y);
            u = {select(begun, rest.x, u.x), select(begun, rest.y, u.y)};
            in_image = select(rightward, right, left);
        }
        const float cell = 1 / static_cast<float>(1U << sky_.map->levels.size());
        const Vec2 place{(to_float(x) + u.x) * cell, (to_float(y) + u.y) * cell};
        const Vec2 longitude = at_angle(mul_add(place.x, 2 * pi, -pi));
        const Vec2 polar = at_angle(place.y * pi);
        return {frame_of(sky_).to_world({polar.y * longitude.y, polar.x, -polar.y * longitude.x}),
                {environment_radiance(*sky_.map, place), density_on_sphere(in_image, polar.y)},
                weight / (total_ * share)};
    }

private:
    template <class Guess>
    RAYKILN_WIDE void weigh(const Guess& guess) {
        Float sum = 0;
        float* next = sums_.data();
        for (const Environment::Region& region : sky_.regions) {
            store(sum, next);
            sum = mul_add(guess(region), region.share, sum);
            next += lanes;
        }
        store(sum, next);
        total_ = sum;
    }

    RAYKILN_WIDE Float sum_before(UInt region) const {
        return gather(sums_.data(), region * lanes + lane_numbers());
    }

    const Environment& sky_;
    /// For each region and for the end, the weight of those before it in each lane.
    std::array<float, (EnvironmentMap::max_regions + 1) * lanes> sums_;
    Float total_ = 0;
};

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
