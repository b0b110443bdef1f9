// The environment image: its radiance in a direction.

#if defined(RAYKILN_RENDERER_ENVIRONMENT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_ENVIRONMENT_INL_H
#undef RAYKILN_RENDERER_ENVIRONMENT_INL_H
#else
#define RAYKILN_RENDERER_ENVIRONMENT_INL_H
#endif

#include <utility>

#include "lights/environment.h"
#include "sampling/sampler-inl.h"
#include "simd/angles-inl.h"
#include "simd/memory-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

struct EnvironmentValue {
    Color radiance;
    /// The density in solid angle with which `EnvironmentSampler` picks the direction, if all regions
    /// count alike.
    Float pdf;
};

RAYKILN_WIDE Frame frame_of(const Environment& sky) {
    return {broadcast(sky.axes[0]), broadcast(sky.axes[1]), broadcast(sky.axes[2])};
}

/// At a place of the unit square, from the top left. Bilinear, and closed round the sides.
RAYKILN_WIDE Color environment_radiance(const EnvironmentMap& sky, const Vec2& place) {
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
RAYKILN_WIDE Float density_on_sphere(Float in_image, Float sin_theta) {
    return select(sin_theta > 0, in_image / (2 * pi * pi * sin_theta), 0);
}

/// In the unit square, from the top left, and the radius of its circle of latitude.
RAYKILN_WIDE std::pair<Vec2, Float> place_in_environment(const Environment& sky, const Vec3& direction) {
    const Vec3 own = frame_of(sky).to_local(direction);
    const Float sin_theta = sqrt(square(own.x) + square(own.z));
    return {{mul_add(angle_of({-own.z, own.x}), 0.5F / pi, 0.5F), angle_of({own.y, sin_theta}) * (1 / pi)},
            sin_theta};
}

RAYKILN_WIDE UInt cell_at(Float place, std::uint32_t side) {
    return truncate(min(saturate(place), below_one) * static_cast<float>(side));
}

/// Camera rays need no density, whose table seldom stays in the cache. It is 0 then.
inline HWY_NOINLINE EnvironmentValue look_up_environment(const Environment& sky, const Vec3& direction,
                                                         bool wants_pdf) {
    const auto [place, sin_theta] = place_in_environment(sky, direction);
    Float in_image = 0;
    if (wants_pdf && !sky.map->levels.empty()) {
        const std::uint32_t side = 1U << sky.map->levels.size();
        const UInt x = cell_at(place.x, side);
        const UInt y = cell_at(place.y, side);
        const UInt quarters = (y >> 1) * (side / 2) + (x >> 1);
        in_image = gather(sky.map->levels.back()[0].data(), (quarters << 2) | ((y & 1U) << 1) | (x & 1U));
    }
    return {environment_radiance(*sky.map, place), density_on_sphere(in_image, sin_theta)};
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
