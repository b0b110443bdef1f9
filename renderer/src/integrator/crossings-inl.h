// The materials of the faces that rays cross.

#if defined(RAYKILN_RENDERER_CROSSINGS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_CROSSINGS_INL_H
#undef RAYKILN_RENDERER_CROSSINGS_INL_H
#else
#define RAYKILN_RENDERER_CROSSINGS_INL_H
#endif

#include "integrator/crossings.h"
#include "materials/material-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// The share of the light that one Fresnel reflection leaves to go straight through a sheet, and its
/// clearcoat.
RAYKILN_WIDE Float sheet_transmittance(const HitMaterials& materials, Mask sheets, Float cosine) {
    const Float through_glass = 1 - fresnel(cosine, materials.value<&Material::ior>(sheets)).reflectance;
    const Float through_coat =
        1 - materials.value<&Material::clearcoat>(sheets) * fresnel(cosine, clearcoat_ior).reflectance;
    return (1 - materials.value<&Material::metallic>(sheets)) *
           materials.value<&Material::transmission>(sheets) * through_glass * through_coat;
}

inline void evaluate_crossings(const RenderContext& context, CrossingBatch& batch) {
    HitData data;
    for (std::size_t i = 0; i < batch.size; i += lanes) {
        const accel::Hit* hits = &batch.hits[i];
        const Mask active = first_lanes(batch.size - i);
        if (context.large_face_size < infinity) {
            data.fetch_faces(context.geometry, context.materials, hits, lane_bits(active));
            refine_large_faces(context.geometry, context.large_face_size, &batch.rays[i], hits, active, data);
        } else {
            data.fetch_materials(context.geometry, context.materials, hits, lane_bits(active));
        }
        data.fetch_attributes(context.geometry, hits, lane_bits(active));
        const Intersection hit = load_intersections(hits);
        const HitMaterials materials(context.materials, data, hit.barycentrics);
        const Vec3 direction = load_quad(&batch.rays[i], offsetof(accel::Ray, direction)).xyz;

        const Float coverage = materials.coverage(active);
        const Mask present = active & (coverage > 0);
        const Mask unlit = present & materials.have(Trait::unlit);
        const Mask sheets = present & ~unlit & materials.have(Trait::thin) &
                            (materials.factor<&Material::transmission>() > 0);
        const Color base = materials.base_color(unlit | sheets);
        Float chance = 0;
        if (any(sheets)) {
            const Float cosine =
                abs(dot(normalize(direction), shading_normal(data, hit.barycentrics, hit.front_normal)));
            chance = select(sheets, sheet_transmittance(materials, sheets, cosine), 0);
        }
        const Color emission = materials.emission(present, dot(direction, hit.front_normal) <= 0);

        Crossing* crossings = &batch.crossings[i];
        store_quad({base, coverage}, crossings, offsetof(Crossing, tint));
        store_quad({emission, chance}, crossings, offsetof(Crossing, emission));
        store_quad({zero_unless(unlit, materials.unlit_color(unlit, base)),
                    materials.value<&Material::roughness>(sheets)},
                   crossings, offsetof(Crossing, unlit_color));
    }
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
