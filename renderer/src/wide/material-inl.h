// The materials at the hits of a vector of paths.

#if defined(RAYKILN_RENDERER_WIDE_MATERIAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_WIDE_MATERIAL_INL_H
#undef RAYKILN_RENDERER_WIDE_MATERIAL_INL_H
#else
#define RAYKILN_RENDERER_WIDE_MATERIAL_INL_H
#endif

#include <algorithm>

#include <hwy/contrib/math/math-inl.h>

#include "queues.h"
#include "wide/layered_bsdf-inl.h"
#include "wide/surface-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// Loads each part of the lanes' records only when it is asked for.
class HitMaterials {
public:
    RAYKILN_WIDE explicit HitMaterials(const HitData& data)
        : records_(records_of(data)), base_(quad(offsetof(MaterialRecord, base_color))) {}

    RAYKILN_WIDE const Color& base_color() const { return base_.xyz; }

    RAYKILN_WIDE Mask have(Trait trait) const {
        return (as_uint(base_.w) & static_cast<std::uint32_t>(trait)) > 0U;
    }

    /// Toward the viewer.
    RAYKILN_WIDE Color emission(Mask front) const {
        return zero_unless(front | have(Trait::emits_from_back),
                           quad(offsetof(MaterialRecord, emission)).xyz);
    }

    RAYKILN_WIDE Color absorption() const { return quad(offsetof(MaterialRecord, absorption)).xyz; }

    RAYKILN_WIDE Vec3 mapped_normal(const Surface& surface) const {
        return facing_viewer(quad(offsetof(MaterialRecord, normal)).xyz, surface);
    }

    /// `surface` is without its normal map, which does not shape the clearcoat.
    RAYKILN_WIDE LayeredMaterial layers(const Surface& surface, Mask layered, Float passing) const {
        const auto [specular_color, specular] = quad(offsetof(MaterialRecord, specular_color));
        const auto [rest, ior] = quad(offsetof(MaterialRecord, metallic));
        const auto [clearcoat_normal, clearcoat_roughness] = quad(offsetof(MaterialRecord, clearcoat_normal));
        const Float transmission = select(layered, rest.z, 0);
        const Mask thin = have(Trait::thin);
        const Mask inside = ~surface.front & ~thin & (transmission > 0);
        return {.base_color = base_.xyz,
                .layered = layered,
                .specular_color = specular_color,
                .specular = specular,
                .metallic = rest.x,
                .roughness = rest.y,
                .transmission = transmission,
                .eta = select(inside, 1 / ior, ior),
                .thin = thin,
                .passing = passing,
                .clearcoat = select(layered & ~inside, quad(offsetof(MaterialRecord, normal)).w, 0),
                .clearcoat_roughness = clearcoat_roughness,
                .clearcoat_normal = facing_viewer(clearcoat_normal, surface)};
    }

private:
    RAYKILN_WIDE static PerLane<const MaterialRecord*> records_of(const HitData& data) {
        PerLane<const MaterialRecord*> records;
        std::copy_n(data.records.begin(), lanes, records.begin());
        return records;
    }

    /// The surface's own normal stands in for one that is zero, or that a map has tipped below the triangle.
    RAYKILN_WIDE static Vec3 facing_viewer(const Vec3& front_normal, const Surface& surface) {
        const Vec3 normal = select(surface.front, front_normal, -front_normal);
        return select(dot(normal, surface.normals.geometric) > 0, normal, surface.normals.shading);
    }

    RAYKILN_WIDE Quad quad(std::size_t offset) const { return load_quad(records_, offset); }

    PerLane<const MaterialRecord*> records_;
    Quad base_;
};

/// What is left of the light along rays that hit something, by Beer's law. A ray is in the solid whose back
/// it hits, or else in the one that it last entered.
RAYKILN_WIDE Color transmittance(const MaterialTable& table, const HitMaterials& hit, Mask front, UInt medium,
                                 Float distance) {
    const Mask entered = medium < no_medium;
    const UInt word =
        select(entered, medium, 0U) * static_cast<std::uint32_t>(sizeof(MaterialRecord) / sizeof(float));
    const float* first = &table[0].absorption.x;
    const Color around =
        zero_unless(entered, {gather(first, word), gather(first + 1, word), gather(first + 2, word)});
    const Color own = hit.absorption();
    const Color exponent = select(~front & (sum(own) > 0), own, around) * -distance;
    const FloatTag tag;
    return {hn::Exp(tag, exponent.x.raw), hn::Exp(tag, exponent.y.raw), hn::Exp(tag, exponent.z.raw)};
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
