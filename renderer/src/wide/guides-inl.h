// The albedo and the normal at the first hits of camera rays.

#if defined(RAYKILN_RENDERER_WIDE_GUIDES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_WIDE_GUIDES_INL_H
#undef RAYKILN_RENDERER_WIDE_GUIDES_INL_H
#else
#define RAYKILN_RENDERER_WIDE_GUIDES_INL_H
#endif

#include "paths/aov_recorder.h"
#include "wide/material-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

inline void find_guides(const Stage& stage, const PathQueue& paths, std::size_t first, Guides& guides) {
    HitData data;
    for (std::size_t i = first; i < paths.size; i += lanes) {
        const Vec3 wo = -load_quad(&paths.rays[i], offsetof(accel::Ray, direction)).xyz;
        const Intersection hit = load_intersections(&paths.hits[i]);
        const Mask found = first_lanes(paths.size - i) & hit.found;
        data.fetch_faces(stage.world, stage.materials, &paths.hits[i], lane_bits(found));
        data.fetch_attributes(stage.world, &paths.hits[i], lane_bits(found));
        const HitMaterials materials(stage.materials, data, hit.barycentrics);

        const Color base = materials.base_color(found);
        const Mask unlit = found & materials.have(Trait::unlit);
        const Color albedo = any(unlit) ? select(unlit, materials.unlit_color(unlit, base), base) : base;
        const Vec3 normal = materials.shading_normal(found, make_surface(data, hit, wo, V3f(0)));
        store(zero_unless(found, albedo), guides.albedo, i - first);
        store(zero_unless(found, normal), guides.normal, i - first);
    }
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
