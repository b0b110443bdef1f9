// The kernels of the photon tracer.

#if defined(RAYKILN_RENDERER_PHOTONS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_PHOTONS_INL_H
#undef RAYKILN_RENDERER_PHOTONS_INL_H
#else
#define RAYKILN_RENDERER_PHOTONS_INL_H
#endif

#include <span>

#include "caustics/manifold-inl.h"
#include "caustics/photon_records.h"
#include "lights/distant_lights-inl.h"
#include "lights/local_lights-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

inline void choose_photon_lights(const RenderContext& context, std::span<PhotonStart> starts,
                                 bool is_distant) {
    for (std::size_t i = 0; i < starts.size(); i += lanes) {
        PhotonStart* own = starts.data() + i;
        const auto [position, seed] = load_quad(own, offsetof(PhotonStart, position));
        const auto [normal, reversed_index] = load_quad(own, offsetof(PhotonStart, normal));
        const Mask active = first_lanes(starts.size() - i);
        const Surface surface{position, {normal, normal}, active, 0};
        const Sampler sampler{as_uint(seed), as_uint(reversed_index)};
        const LightSample light = is_distant
                                      ? DistantSampler(context.distant_lights, surface, active)
                                            .sample(sampler.point(Decision::sun, 0U))
                                      : sample_local_lights(context, surface, active, active,
                                                            sampler.fixed_point(Decision::local_light, 0U));
        store_quad({light.shadow_ray.direction, light.solid_angle}, own, offsetof(PhotonStart, to_light));
        store_quad({light.weight, as_float(light.light)}, own, offsetof(PhotonStart, weight));
    }
}

/// Shading normals make a BSDF asymmetric, and this makes photons agree with paths (Veach 1997, section 5.3).
/// It has no bound for light that grazes the triangle, so it is given one.
RAYKILN_WIDE Float adjoint_factor(const Normals& normals, const Vec3& to_light, const Vec3& onward) {
    constexpr float most = 8;
    return limited(abs(dot(to_light, normals.shading) * dot(onward, normals.geometric) /
                       (dot(to_light, normals.geometric) * dot(onward, normals.shading))),
                   most);
}

/// The weight of a photon that an opaque surface reflects. Layers give their base what they do not reflect
/// toward the viewer, and have normals of their own. So the BSDF is taken as a path would meet it, from the
/// other end.
inline HWY_NOINLINE Color reflected_weight(const RenderContext& context, const Scattering& bsdf,
                                           const Vec3& to_light, const BsdfSample& next) {
    const Normals& normals = bsdf.surface.normals;
    const LayeredBsdf reversed(*bsdf.material, normals, next.direction, context.materials.albedo());
    const Color weight =
        select(next.pdf < infinity, reversed.evaluate(to_light).value / next.pdf, next.weight);
    const Normals mirror{normals.geometric, normalize(to_light + next.direction)};
    return zero_unless(is_not_black(next.weight), weight * adjoint_factor(mirror, to_light, next.direction));
}

/// Those of the facet by which a ray from the camera's side would go back toward the light.
RAYKILN_WIDE Vec2 slopes_between(const Scattering& bsdf, const Vec3& to_light, const BsdfSample& next) {
    const Frame frame = slope_frame(bsdf.surface);
    const Vec3 facet =
        frame.to_local(select(bsdf.material->thin, next.direction - reflect(to_light, frame.normal),
                              mul_add(next.direction, next.eta, to_light)));
    const Float alpha = alpha_of(*bsdf.material);
    return {select(alpha > 0, facet.x / (facet.z * alpha), 0),
            select(alpha > 0, facet.y / (facet.z * alpha), 0)};
}

inline void scatter_photons(const RenderContext& context, const PathQueue& photons, PhotonBounce* bounces) {
    for_each_vertex(
        context, photons,
        [&](const Landing& landing, const PathState& /*state*/, const Scattering& bsdf,
            Mask wanted) HWY_ATTR {
            const Surface& surface = bsdf.surface;
            const Path path = load_path(photons, landing.first);
            const auto [u_roulette, u_lobe] = path.sampler.point(Decision::lobe_and_roulette, path.depth);
            Vec3 direction = all_three(0);
            Color weight = all_three(0);
            Vec2 slopes{0, 0};
            Float blur = 0;
            UInt flags = select(wanted & bsdf.spreads, UInt(PhotonBounce::lands), 0U);
            if (bsdf.layered != nullptr) {
                const BsdfSample next =
                    bsdf.layered->sample(path.sampler.point(Decision::direction, path.depth), u_lobe);
                const Turn turn = bsdf.turn_toward(next.direction, ~(next.pdf < infinity));
                const Mask is_sharp = wanted & bsdf.material->layered & turn.is_sharp;
                // Unlike radiance, power is not scaled by refraction.
                weight = zero_unless(
                    is_sharp, next.weight * (square(next.eta) *
                                             adjoint_factor(surface.normals, landing.wo, next.direction)));
                if (const Mask is_opaque = is_sharp & ~bsdf.is_glass & ~turn.goes_through; any(is_opaque)) {
                    weight = select(is_opaque, reflected_weight(context, bsdf, landing.wo, next), weight);
                }
                direction = next.direction;
                blur = 1 / next.pdf;
                slopes = slopes_between(bsdf, landing.wo, next);
                flags = flags | select(turn.goes_through, UInt(PhotonBounce::goes_through), 0U);
            }
            PhotonBounce* own = bounces + landing.first;
            store_quad({surface.position, surface.clearance}, own, offsetof(PhotonBounce, position));
            store_quad({surface.normals.geometric, as_float(flags)}, own,
                       offsetof(PhotonBounce, geometric_normal));
            store_quad({surface.normals.shading, u_roulette}, own, offsetof(PhotonBounce, shading_normal));
            store_quad({direction, slopes.x}, own, offsetof(PhotonBounce, direction));
            store_quad({weight, slopes.y}, own, offsetof(PhotonBounce, weight));
            store_quad({{blur, 0, 0}, 0}, own, offsetof(PhotonBounce, blur));
        });
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
