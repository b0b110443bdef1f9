// How surfaces scatter light. Directions are in world space and point away from the surface: `wo` to the
// viewer, `wi` to the light.

#if defined(RAYKILN_RENDERER_BSDF_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_BSDF_INL_H
#undef RAYKILN_RENDERER_BSDF_INL_H
#else
#define RAYKILN_RENDERER_BSDF_INL_H
#endif

#include "sampling/warps-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// Unit normals, both on the viewer's side.
struct Normals {
    Vec3 geometric;
    Vec3 shading;
};

struct BsdfValue {
    /// The BSDF times the cosine, without its perfectly smooth lobes.
    Color value;
    /// The density in solid angle with which `sample` picks the direction.
    Float pdf;
};

struct BsdfSample {
    Vec3 direction;
    /// Value over density; black if the sample failed.
    Color weight;
    /// Infinite for a perfectly smooth lobe.
    Float pdf;
    /// The relative index of the boundary that was crossed, else 1.
    Float eta;
};

/// A rough likeness of the gloss of a BSDF, by which lights can be chosen.
struct GlossLobe {
    /// Of all the scattering. Where it is 0, the rest means nothing.
    Float share = 0;
    Vec3 axis{0, 0, 1};
    /// Half of the lobe lies within this angle of its axis.
    Float squared_angle = 1;
};

/// Like every BSDF, it evaluates a direction below the triangle only in the lanes of `at_terminator`, whose
/// light reaches a smooth mesh by way of the terminator offset.
struct Lambert {
    Color albedo;
    Normals normals;

    RAYKILN_WIDE BsdfValue evaluate(const Vec3& wi, Mask at_terminator = first_lanes(0)) const {
        const Float density = select(at_terminator | (dot(wi, normals.geometric) > 0),
                                     max(dot(wi, normals.shading), 0) * (1 / pi), 0);
        return {albedo * density, density};
    }

    /// Whether `sample` takes a lobe that is the same for every viewer.
    RAYKILN_WIDE static Mask takes_matte(Float /*u_lobe*/) { return first_lanes(lanes); }

    RAYKILN_WIDE static GlossLobe gloss() { return {}; }

    RAYKILN_WIDE BsdfSample sample(const Vec2& u, Float /*u_lobe*/) const {
        const Vec3 wi = frame_around(normals.shading).to_world(sample_cosine_hemisphere(u));
        const Float density = evaluate(wi).pdf;
        return {wi, zero_unless(density > 0, albedo), density, 1};
    }
};

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
