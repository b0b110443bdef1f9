// Suns, the sky and the environment.

#if defined(RAYKILN_RENDERER_DISTANT_LIGHTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_DISTANT_LIGHTS_INL_H
#undef RAYKILN_RENDERER_DISTANT_LIGHTS_INL_H
#else
#define RAYKILN_RENDERER_DISTANT_LIGHTS_INL_H
#endif

#include <optional>

#include "geometry/surface-inl.h"
#include "lights/distant_lights.h"
#include "lights/environment_sampler-inl.h"
#include "lights/light_sample-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// A guess of what a sun gives a surface, which is 0 only where it gives nothing.
RAYKILN_WIDE Float sun_importance(const Sun& sun, const Normals& normals, Mask transmits) {
    // Gloss reflects well at angles where the cosine is small.
    constexpr float least_cosine = 0.2F;
    const Vec3 toward = broadcast(sun.toward);
    const Float cosine = max(dot(toward, normals.geometric), dot(toward, normals.shading));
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
    return {
        direction, weight, pdf, {surface.origin_toward(direction), direction, infinity}, 2 * pi * cap_height};
}

/// Picks the environment or the suns by their shares, of which one may be 0.
class DistantSampler {
public:
    /// The surface must outlive it.
    RAYKILN_WIDE DistantSampler(const DistantLights& lights, const Surface& surface, Mask transmits,
                                const GlossLobe& gloss = {})
        : lights_(lights), surface_(surface), transmits_(transmits) {
        if (lights.environment_share > 0) {
            environment_.emplace(*lights.environment, surface.normals.shading, transmits, gloss);
        }
    }

    RAYKILN_WIDE LightSample sample(Vec2 u) const {
        if (!environment_) {
            return sample_suns(lights_.suns, surface_, transmits_, u);
        }
        const float share = lights_.environment_share;
        const Mask takes_sun = takes_second(share, 1 - share, u.x);
        const auto [toward, value, pdf_ratio] = environment_->sample(u);
        const Float pdf = share * pdf_ratio * value.pdf;
        LightSample light{toward,
                          zero_unless(pdf > 0, value.radiance / pdf),
                          pdf,
                          {surface_.origin_toward(toward), toward, infinity},
                          1 / value.pdf};
        if (any(takes_sun)) {
            const LightSample sun = sample_suns(lights_.suns, surface_, transmits_, u);
            const Vec3 direction = select(takes_sun, sun.direction, toward);
            light = {direction,
                     select(takes_sun, sun.weight / (1 - share), light.weight),
                     select(takes_sun, sun.pdf, light.pdf),
                     {surface_.origin_toward(direction), direction, infinity},
                     select(takes_sun, sun.solid_angle, light.solid_angle)};
        }
        return light;
    }

    /// What `distant_radiance` needs to know of this vertex.
    RAYKILN_WIDE Float environment_ratio(const Vec3& direction) const {
        return environment_ ? environment_->pdf_ratio(direction) : 1;
    }

private:
    const DistantLights& lights_;
    const Surface& surface_;
    Mask transmits_;
    std::optional<EnvironmentSampler> environment_;
};

/// What a ray that leaves the scene sees, given the density of its direction and its
/// `DistantSampler::environment_ratio`. `share` gives the part of a light's radiance that is the path's to
/// find, from the light's solid angle. For the environment, that is one over its density.
template <class Share>
RAYKILN_WIDE Color distant_radiance(const DistantLights& lights, const Vec3& direction, Float pdf,
                                    Float environment_ratio, Mask scattered, const Share& share) {
    Color radiance = broadcast(lights.sky);
    if (lights.environment) {
        const EnvironmentValue value = look_up_environment(*lights.environment, direction, any(scattered));
        radiance = mul_add(
            value.radiance,
            mis_weight(pdf, lights.environment_share * environment_ratio * value.pdf) * share(1 / value.pdf),
            radiance);
    }
    for (const Sun& sun : lights.suns) {
        if (sun.cap_height > 0) {
            // The chord tells small angles apart, as the cosine does not.
            const Vec3 chord = direction - broadcast(sun.toward);
            const Mask inside = scattered & (dot(chord, chord) < 2 * sun.cap_height);
            const Float scale =
                sun.pdf * mis_weight(pdf, sun.share * sun.pdf) * share(2 * pi * sun.cap_height);
            radiance = radiance + zero_unless(inside, broadcast(sun.flux_density) * scale);
        }
    }
    if (lights.backdrop && any(~scattered)) {
        radiance =
            select(scattered, radiance, look_up_environment(*lights.backdrop, direction, false).radiance);
    }
    return radiance;
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
