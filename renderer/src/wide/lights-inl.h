// Sampling of the lights, and the light that a path finds by itself. The two are weighed against each other
// by multiple importance sampling.

#if defined(RAYKILN_RENDERER_WIDE_LIGHTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_WIDE_LIGHTS_INL_H
#undef RAYKILN_RENDERER_WIDE_LIGHTS_INL_H
#else
#define RAYKILN_RENDERER_WIDE_LIGHTS_INL_H
#endif

#include "light_table.h"
#include "material_table.h"
#include "wide/paths-inl.h"
#include "wide/surface-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// The power heuristic (Veach 1997, section 9.2), as a ratio, so that `pdf_used` may be infinite.
RAYKILN_WIDE Float mis_weight(Float pdf_used, Float pdf_other) {
    return select(pdf_used < infinity, 1 / (1 + square(pdf_other / pdf_used)), 1);
}

struct LightSample {
    /// A unit vector toward the light.
    Vec3 direction;
    /// Radiance over density; black if the sample failed.
    Color weight;
    /// In solid angle, for `mis_weight`; infinite for a light without extent.
    Float pdf;
    Segment shadow_ray;
};

/// A guess of what a sun gives a surface, which is 0 only where it gives nothing.
RAYKILN_WIDE Float sun_importance(const Sun& sun, const Normals& normals, Mask transmits) {
    // Gloss reflects well at angles where the cosine is small.
    constexpr float least_cosine = 0.2F;
    const Vec3 toward = broadcast(sun.toward);
    const Float cosine = dot(toward, normals.geometric);
    return select(transmits | (cosine > -sun.sin_radius), sun.share * max(abs(cosine), least_cosine), 0);
}

/// Picks one sun by its importance, and uses what is left of `u.x` for the point on it. The density for
/// `mis_weight` leaves the surface out, as `distant_radiance` has to.
RAYKILN_WIDE LightSample sample_suns(const std::vector<Sun>& suns, const Surface& surface, Mask transmits,
                                     const Vec2& u) {
    Float total = 0;
    for (const Sun& sun : suns) {
        total = total + sun_importance(sun, surface.normals, transmits);
    }
    Vec3 axis{0, 0, 1};
    Color weight = all_three(0);
    Float cap_height = 0;
    Float pdf = infinity;
    Float u_rest = 0;
    Float left = u.x * total;
    for (const Sun& sun : suns) {
        const Float importance = sun_importance(sun, surface.normals, transmits);
        const Mask reached = (left >= 0) & (importance > 0);
        axis = select(reached, broadcast(sun.toward), axis);
        weight = select(reached, broadcast(sun.flux_density) * (total / importance), weight);
        cap_height = select(reached, sun.cap_height, cap_height);
        pdf = select(reached, sun.share * sun.pdf, pdf);
        u_rest = select(reached, left / importance, u_rest);
        left = left - importance;
    }
    const Vec3 direction =
        frame_around(axis).to_world(sample_spherical_cap({min(u_rest, below_one), u.y}, cap_height));
    return {direction, weight, pdf, {surface.origin_toward(direction), direction, infinity}};
}

/// What a ray that leaves the scene sees, given the density of its direction.
RAYKILN_WIDE Color distant_radiance(const LightTable& lights, const Vec3& direction, Float pdf,
                                    Mask sees_suns) {
    Color radiance = broadcast(lights.sky);
    for (const Sun& sun : lights.suns) {
        if (sun.cap_height > 0) {
            // The chord tells small angles apart, as the cosine does not.
            const Vec3 chord = direction - broadcast(sun.toward);
            const Mask inside = sees_suns & (dot(chord, chord) < 2 * sun.cap_height);
            const Float scale = sun.pdf * mis_weight(pdf, sun.share * sun.pdf);
            radiance = radiance + zero_unless(inside, broadcast(sun.flux_density) * scale);
        }
    }
    return radiance;
}

struct LightChoice {
    UInt index;
    /// Where in the light's range the number fell, in [0, 1).
    Float rest;
};

/// A binary search of `LightTable::starts`.
RAYKILN_WIDE LightChoice choose_local_light(const std::vector<std::uint32_t>& starts, UInt number) {
    UInt index = 0U;
    for (auto count = static_cast<std::uint32_t>(starts.size() - 1); count > 1; count -= count / 2) {
        const UInt middle = index + count / 2;
        index = select(number < gather(starts.data(), middle), index, middle);
    }
    const UInt start = gather(starts.data(), index);
    const UInt last = gather(starts.data() + 1, index) - 1U;
    // Halved, to fit the conversion.
    const Float rest = (to_float((number - start) >> 1) + 0.5F) / (to_float((last - start) >> 1) + 1);
    return {index, min(rest, below_one)};
}

/// The radiance of textured emitters at a point on each, and 1 for other lights.
inline HWY_NOINLINE Color emitter_texture(const LightTable& lights, const MaterialTable& materials,
                                          UInt texture, const Vec2& barycentrics) {
    const PerLane<std::uint32_t> index = per_lane(texture);
    const PerLane<float> u = per_lane(barycentrics.x);
    const PerLane<float> v = per_lane(barycentrics.y);
    Columns3<lanes> radiance;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        radiance.set(lane, Rgb(1));
        if (index[lane] != no_texture) {
            const FacePoint& emitter = lights.textured[index[lane]];
            radiance.set(lane, materials.emitted({emitter.mesh, emitter.face, u[lane], v[lane]}));
        }
    }
    return load(radiance);
}

/// Picks a point, spot or triangle by its power, and a point on it by area.
RAYKILN_WIDE LightSample sample_local_lights(const LightTable& lights, const MaterialTable& materials,
                                             const Surface& surface, const FixedPoint2& u) {
    const LightChoice choice = choose_local_light(lights.starts, u.x);
    const PerLane<std::uint32_t> index = per_lane(choice.index);
    PerLane<const LocalLight*> records;
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        records[lane] = &lights.locals[index[lane]];
    }
    const auto [position, density] = load_quad(records, offsetof(LocalLight, position));
    const auto [weight, clearance] = load_quad(records, offsetof(LocalLight, weight));
    const auto [axis, cos_outer] = load_quad(records, offsetof(LocalLight, axis));
    const auto [edge1, sharpness] = load_quad(records, offsetof(LocalLight, edge1));
    const auto [edge2, texture] = load_quad(records, offsetof(LocalLight, edge2));

    const Vec2 barycentrics = sample_triangle({choice.rest, unit_float(u.y)});
    const Vec3 point = WideTriangle{position, edge1, edge2}.at(barycentrics);
    const Float distance = length(point - surface.position);
    const Vec3 direction = (point - surface.position) / distance;
    const Float facing = saturate((-dot(direction, axis) - cos_outer) * sharpness);
    const Mask is_triangle = density < infinity;
    const Float falloff = select(is_triangle, facing, square(facing)) / square(distance);
    Color arriving = zero_unless((facing > 0) & (distance > 0), weight * falloff);
    if (!lights.textured.empty()) {
        arriving = arriving * emitter_texture(lights, materials, as_uint(texture), barycentrics);
    }

    // The ray's direction is rounded too, so it stops shorter the longer it is.
    const Float stand_off =
        select(is_triangle, mul_add(distance, relative_clearance * lights.skew, clearance), 0);
    const Vec3 origin = surface.origin_toward(direction);
    return {direction,
            arriving,
            density / falloff,
            {origin, mul_add(axis, stand_off, point) - origin, 1 - relative_clearance}};
}

/// The density in solid angle with which `sample_local_lights` finds the point of an emitter that a ray hit.
RAYKILN_WIDE Float emitter_pdf(const LightTable& lights, UInt material, const Intersection& hit,
                               const Vec3& wo) {
    return gather(lights.emitter_density.data(), material) * square(hit.distance) / dot(wo, hit.front_normal);
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
