// The albedo and the normal at the first hits of camera rays.

#if defined(RAYKILN_RENDERER_DENOISER_FEATURES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_DENOISER_FEATURES_INL_H
#undef RAYKILN_RENDERER_DENOISER_FEATURES_INL_H
#else
#define RAYKILN_RENDERER_DENOISER_FEATURES_INL_H
#endif

#include "film/aov_recorder.h"
#include "materials/material-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

inline void find_denoiser_features(const RenderContext& context, const PathQueue& paths, std::size_t first,
                                   DenoiserFeatures& features) {
    HitData data;
    for (std::size_t i = first; i < paths.size; i += lanes) {
        const Vec3 wo = -load_quad(&paths.rays[i], offsetof(accel::Ray, direction)).xyz;
        const Intersection hit = load_intersections(&paths.hits[i]);
        const Mask found = first_lanes(paths.size - i) & hit.found;
        data.fetch_faces(context.geometry, context.materials, &paths.hits[i], lane_bits(found));
        data.fetch_attributes(context.geometry, &paths.hits[i], lane_bits(found));
        refine_large_faces(context.geometry, context.large_face_size, &paths.rays[i], &paths.hits[i], found,
                           data);
        const HitMaterials materials(context.materials, data, hit.barycentrics);

        const Color base = materials.base_color(found);
        const Mask unlit = found & materials.have(Trait::unlit);
        const Color albedo = any(unlit) ? select(unlit, materials.unlit_color(unlit, base), base) : base;
        const Vec3 normal = materials.shading_normal(found, make_surface(data, hit, wo));
        store(zero_unless(found, albedo), features.albedo, i - first);
        store(zero_unless(found, normal), features.normal, i - first);
    }
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
