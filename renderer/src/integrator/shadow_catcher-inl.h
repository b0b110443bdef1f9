// The light samples of a shadow catcher; see shadow_catcher.h.

#if defined(RAYKILN_RENDERER_SHADOW_CATCHER_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_SHADOW_CATCHER_INL_H
#undef RAYKILN_RENDERER_SHADOW_CATCHER_INL_H
#else
#define RAYKILN_RENDERER_SHADOW_CATCHER_INL_H
#endif

#include "lights/distant_lights-inl.h"
#include "lights/local_lights-inl.h"
#include "materials/bsdf-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// Shadows fade out over this many times the subject's height, beyond its footprint.
inline constexpr float shadow_reach_in_heights = 1.5F;

/// One for each of the `CatcherQueues`, with the light that each brings a white floor.
struct CatcherSamples {
    static constexpr std::size_t most = std::tuple_size_v<CatcherQueues>;

    std::array<Segment, most> rays;
    std::array<Float, most> shares;
    std::size_t count = 0;
    Float total = 0;

    RAYKILN_WIDE void add(const Segment& ray, Float share) {
        rays[count] = ray;
        shares[count] = select((share > 0) & (share < infinity), share, 0);
        total = total + shares[count++];
    }
};

/// `centre` is the footprint's, in render space.
RAYKILN_WIDE void sample_floor_light(const RenderContext& context, const Footprint& footprint,
                                     const Vec3& centre, const Path& path, const Surface& floor, Mask lands,
                                     CatcherSamples& samples) {
    const Lambert white{all_three(1), floor.normals};
    const DistantLights& distant = context.distant_lights;
    const DistantSampler sampler(distant, floor, first_lanes(0));
    const BsdfSample open = white.sample(path.sampler.point(Decision::direction, path.depth), 0);
    samples.add(
        {floor.position, open.direction, infinity},
        sum(distant_radiance(distant, open.direction, open.pdf, sampler.environment_ratio(open.direction),
                             lands, [](Float /*solid_angle*/) HWY_ATTR { return Float(1); })));

    // One sample of several lights would stand for whichever it has met.
    const std::size_t sources = distant.suns.size() + (distant.environment_share > 0 ? 1 : 0);
    const std::size_t count = sources > 1 ? catcher_distant_samples : sources;
    const Vec2 u = path.sampler.point(Decision::sun, path.depth);
    for (std::size_t i = 0; i < count; ++i) {
        const Float stratum = min((u.x + static_cast<float>(i)) / static_cast<float>(count), below_one);
        const LightSample light = sampler.sample({stratum, u.y});
        const BsdfValue response = white.evaluate(light.direction);
        samples.add(light.shadow_ray, sum(light.weight * response.value) *
                                          mis_weight(light.pdf, response.pdf) / static_cast<float>(count));
    }
    if (context.local_lights.are_sampled()) {
        const LightSample light =
            sample_local_lights(context, floor, lands, first_lanes(0),
                                path.sampler.fixed_point(Decision::local_light, path.depth));
        // A lamp within the model would put all the floor in shadow.
        const Vec3 place = light.shadow_ray.origin + light.shadow_ray.direction - centre;
        const Float height = dot(place, floor.normals.geometric);
        const Mask is_within = (height < footprint.height * 1.01F) &
                               (length(place - floor.normals.geometric * height) < footprint.radius);
        samples.add(light.shadow_ray,
                    select(is_within, 0, sum(light.weight * white.evaluate(light.direction).value)));
    }
    // Without any light, the shadow is that of an even sky.
    samples.shares[0] = select(samples.total > 0, samples.shares[0], 1);
    samples.total = select(samples.total > 0, samples.total, 1);
}

/// For the paths that see the background. Each queued ray carries what that loses if the ray is blocked.
inline HWY_NOINLINE void sample_catcher_lights(const RenderContext& context, const Footprint& footprint,
                                               const Path& path, const accel::Ray* rays, Mask sees_background,
                                               CatcherQueues& queues) {
    const Vec3 origin = load_quad(rays, offsetof(accel::Ray, origin)).xyz;
    const Vec3 direction = load_quad(rays, offsetof(accel::Ray, direction)).xyz;
    const Vec3 up = broadcast(footprint.up);
    const Vec3 centre = broadcast(V3f(footprint.centre - context.geometry.origin()));
    const Float t = dot(centre - origin, up) / dot(direction, up);
    const Vec3 position = mul_add(direction, t, origin);
    const float reach = shadow_reach_in_heights * footprint.height + footprint.radius / 2;
    const Float nearness = saturate(1 - (length(position - centre) - footprint.radius) / reach);
    const Mask lands = sees_background & (dot(direction, up) < 0) & (t > 0) & (nearness > 0);
    if (!any(lands)) {
        return;
    }
    const Segment none{centre, up, 0};
    CatcherSamples samples{{none, none, none, none, none, none}, {0, 0, 0, 0, 0, 0}};
    sample_floor_light(context, footprint, centre, path,
                       {select(lands, position, centre), {up, up}, lands, 0}, lands, samples);

    const Color behind =
        context.settings.has_coverage()
            ? all_three(context.background_scale)
            : distant_radiance(context.distant_lights, direction, path.pdf, 1, path.depth > 0U,
                               [](Float /*solid_angle*/) HWY_ATTR { return Float(1); });
    // Each sample is divided by its own total. That is slightly biased, but keeps it from 0 to 1.
    const Color lost = path.throughput * behind * (square(nearness) * (3 - 2 * nearness) / samples.total);
    for (std::size_t i = 0; i < samples.count; ++i) {
        const Packer pack(lands & (samples.shares[i] > 0));
        store_rays(samples.rays[i], pack, &queues[i].rays[queues[i].light.size]);
        append(queues[i].light, pack, lost * samples.shares[i], path.slot);
    }
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
