// The environment image: its radiance, and directions in proportion to it.

#if defined(RAYKILN_RENDERER_WIDE_ENVIRONMENT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_WIDE_ENVIRONMENT_INL_H
#undef RAYKILN_RENDERER_WIDE_ENVIRONMENT_INL_H
#else
#define RAYKILN_RENDERER_WIDE_ENVIRONMENT_INL_H
#endif

#include "environment.h"
#include "wide/angles-inl.h"
#include "wide/memory-inl.h"
#include "wide/sampler-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

struct EnvironmentValue {
    Color radiance;
    /// The density in solid angle with which `sample_environment` picks the direction.
    Float pdf;
};

struct EnvironmentSample {
    Vec3 direction;
    EnvironmentValue value;
};

RAYKILN_WIDE Frame frame_of(const Environment& sky) {
    return {broadcast(sky.axes[0]), broadcast(sky.axes[1]), broadcast(sky.axes[2])};
}

/// At a place of the unit square, from the top left. Bilinear, and closed round the sides.
RAYKILN_WIDE Color environment_radiance(const Environment& sky, const Vec2& place) {
    // One texel is added, so that the conversions round down.
    const Float x = mul_add(saturate(place.x), static_cast<float>(sky.width), 0.5F);
    const Float y = mul_add(saturate(place.y), static_cast<float>(sky.height), 0.5F);
    const UInt column = truncate(x);
    const UInt row = truncate(y);
    const UInt left = select(column > 0U, column, sky.width) - 1U;
    const UInt right = select(column < sky.width, column, 0U);
    const auto along_row = [&](UInt number) HWY_ATTR {
        const UInt first = number * sky.width;
        return lerp(load_quad(records_at(sky.texels.data(), first + left), 0).xyz,
                    load_quad(records_at(sky.texels.data(), first + right), 0).xyz, x - to_float(column));
    };
    return lerp(along_row(select(row > 0U, row - 1U, 0U)),
                along_row(select(row < sky.height, row, sky.height - 1)), y - to_float(row));
}

/// From a density by area of the image, at a latitude whose circle has this radius.
RAYKILN_WIDE Float density_on_sphere(Float in_image, Float girth) {
    return select(girth > 0, in_image / (2 * pi * pi * girth), 0);
}

inline HWY_NOINLINE EnvironmentValue look_up_environment(const Environment& sky, const Vec3& direction) {
    const Vec3 own = frame_of(sky).to_local(direction);
    const Float girth = sqrt(square(own.x) + square(own.z));
    const Vec2 place{mul_add(angle_of({-own.z, own.x}), 0.5F / pi, 0.5F),
                     angle_of({own.y, girth}) * (1 / pi)};
    Float in_image = 0;
    if (!sky.levels.empty()) {
        const std::uint32_t side = 1U << sky.levels.size();
        const UInt x = truncate(min(saturate(place.x), below_one) * static_cast<float>(side));
        const UInt y = truncate(min(saturate(place.y), below_one) * static_cast<float>(side));
        const UInt quarters = (y >> 1) * (side / 2) + (x >> 1);
        in_image = gather(sky.levels.back()[0].data(), (quarters << 2) | ((y & 1U) << 1) | (x & 1U));
    }
    return {environment_radiance(sky, place), density_on_sphere(in_image, girth)};
}

/// Takes the second of two weights or not, and stretches what is left of `u` over [0, 1) again.
RAYKILN_WIDE Mask takes_second(Float first, Float second, Float& u) {
    const Float target = u * (first + second);
    const Mask taken = (target >= first) & (second > 0);
    u = min(select(taken, target - first, target) / select(taken, second, first), below_one);
    return taken;
}

/// Hierarchical warping, which keeps points stratified (Clarberg et al. 2005, "Wavelet importance sampling",
/// section 5). The sky must have levels.
inline HWY_NOINLINE EnvironmentSample sample_environment(const Environment& sky, Vec2 u) {
    UInt x = 0U;
    UInt y = 0U;
    Float in_image = 0;
    for (std::size_t level = 0; level < sky.levels.size(); ++level) {
        const Quad weights =
            load_quad(records_at(sky.levels[level].data(), (y << static_cast<int>(level)) + x), 0);
        const Mask lower = takes_second(weights.xyz.x + weights.xyz.y, weights.xyz.z + weights.w, u.y);
        const Float left = select(lower, weights.xyz.z, weights.xyz.x);
        const Float right = select(lower, weights.w, weights.xyz.y);
        const Mask rightward = takes_second(left, right, u.x);
        x = select(rightward, x + x + 1U, x + x);
        y = select(lower, y + y + 1U, y + y);
        in_image = select(rightward, right, left);
    }
    const float cell = 1 / static_cast<float>(1U << sky.levels.size());
    const Vec2 place{(to_float(x) + u.x) * cell, (to_float(y) + u.y) * cell};
    const Vec2 longitude = at_angle(mul_add(place.x, 2 * pi, -pi));
    const Vec2 polar = at_angle(place.y * pi);
    return {frame_of(sky).to_world({polar.y * longitude.y, polar.x, -polar.y * longitude.x}),
            {environment_radiance(sky, place), density_on_sphere(in_image, polar.y)}};
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
