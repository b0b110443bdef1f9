// The first ray of a path.

#if defined(RAYKILN_RENDERER_CAMERA_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_CAMERA_INL_H
#undef RAYKILN_RENDERER_CAMERA_INL_H
#else
#define RAYKILN_RENDERER_CAMERA_INL_H
#endif

#include <cmath>

#include "integrator/paths-inl.h"
#include "render_context.h"
#include "sampling/warps-inl.h"
#include "simd/angles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

RAYKILN_WIDE Vec3 evaluate(const ImagePlaneVector& vector, const Vec2& place) {
    return mul_add(broadcast(vector.per_column), place.x, broadcast(vector.per_row) * place.y) +
           broadcast(vector.centre);
}

inline HWY_NOINLINE Vec3 panorama_direction(const ImagePlaneVector& angles, const Vec2& place) {
    const Vec2 longitude = at_angle(place.x * angles.per_column.length());
    const Vec2 latitude = at_angle(place.y * angles.per_row.length());
    const Frame frame{broadcast(angles.per_column.normalized()), broadcast(angles.per_row.normalized()),
                      broadcast(angles.centre)};
    return normalize(frame.to_world({longitude.y * latitude.x, latitude.y, longitude.x * latitude.x}));
}

/// `place` is in pixels from the centre of the image. The ray ends at the far plane.
RAYKILN_WIDE Segment camera_ray(const Projection& projection, const Vec2& place, const Sampler& sampler) {
    if (projection.is_panorama) {
        return {broadcast(projection.origin.centre), panorama_direction(projection.direction, place),
                infinity};
    }
    Vec3 origin = evaluate(projection.origin, place);
    Vec3 direction = evaluate(projection.direction, place);
    if (projection.lens_x != V3f(0)) {
        const Vec2 disc = sample_disc(sampler.point(Decision::lens, 0U));
        const Vec3 on_lens =
            mul_add(broadcast(projection.lens_x), disc.x, broadcast(projection.lens_y) * disc.y);
        origin =
            origin + on_lens * static_cast<float>(1 - projection.start_depth / projection.focus_distance);
        direction = direction - on_lens / projection.focus_distance;
    }
    Float reach = infinity;
    if (std::isfinite(projection.far_clip)) {
        reach = length(direction) * projection.depth_reach();
    }
    return {origin, normalize(direction), reach};
}

inline void start_paths(const RenderContext& context, const SampleQueue& samples, PathQueue& paths) {
    const V2f first_centre = V2f(0.5F) - context.projection.half_size;
    // Adaptive sampling is unbiased only if the errors of neighbours are independent, so there each pixel has
    // a block to itself.
    const int spacing = context.settings.noise ? sampler_block_levels : 0;
    for (std::size_t i = 0; i < samples.size; i += lanes) {
        const UInt x = load(&samples.x[i]);
        const UInt y = load(&samples.y[i]);
        const Sampler sampler =
            start_sample(context.settings.seed, x << spacing, y << spacing, load(&samples.index[i]));
        const Vec2 offset = sample_filter(context.settings.filter, sampler.point(Decision::pixel, 0U));
        const Vec2 place{to_float(x) + first_centre.x + offset.x, to_float(y) + first_centre.y + offset.y};
        const UInt slot = lane_numbers() + (samples.first_slot + static_cast<std::uint32_t>(i));
        append(paths, first_lanes(samples.size - i), {all_three(1), infinity, 1, 0U, sampler, slot},
               camera_ray(context.projection, place, sampler));
    }
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
