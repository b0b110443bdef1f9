// What the sampling of any light gives, and its weight against the light that a path finds by itself.

#if defined(RAYKILN_RENDERER_LIGHT_SAMPLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_LIGHT_SAMPLE_INL_H
#undef RAYKILN_RENDERER_LIGHT_SAMPLE_INL_H
#else
#define RAYKILN_RENDERER_LIGHT_SAMPLE_INL_H
#endif

#include "integrator/paths-inl.h"
#include "raykiln/scene/settings.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// The balance heuristic (Veach 1997, section 9.2) while the densities are alike, which leaves up to a tenth
/// less error than his power heuristic. Beyond that it falls off like the latter, so that a ray which chances
/// on a small lamp adds no speck. `pdf_used` may be infinite.
RAYKILN_WIDE Float mis_weight(Float pdf_used, Float pdf_other) {
    constexpr float alike = 4;
    const Float ratio = pdf_other / pdf_used;
    return select(pdf_used < infinity, 1 / (1 + ratio * max(ratio * (1 / alike), 1) * min(ratio * alike, 1)),
                  1);
}

/// Applies `RenderSettings::clamp` to light that reaches the camera after `scatterings`, keeping its hue.
RAYKILN_WIDE Color clamped(const RenderSettings& settings, const Color& radiance, UInt scatterings) {
    if (!settings.clamp) {
        return radiance;
    }
    const Float peak = max_component(radiance);
    return select((scatterings > 1U) & (peak > *settings.clamp), radiance * (*settings.clamp / peak),
                  radiance);
}

struct LightSample {
    /// A unit vector toward the light.
    Vec3 direction;
    /// Radiance over density; black if the sample failed.
    Color weight;
    /// In solid angle, for `mis_weight`; infinite for a light without extent.
    Float pdf;
    Segment shadow_ray;
    /// For a distant light, its solid angle. For a local one, its number.
    Float solid_angle = 0;
    UInt light = 0U;
};

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
