// The GGX distribution of facets and the Fresnel terms, in a frame whose z is the surface's normal.

#if defined(RAYKILN_RENDERER_WIDE_MICROFACET_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_WIDE_MICROFACET_INL_H
#undef RAYKILN_RENDERER_WIDE_MICROFACET_INL_H
#else
#define RAYKILN_RENDERER_WIDE_MICROFACET_INL_H
#endif

#include "albedo_table.h"
#include "wide/memory-inl.h"
#include "wide/warps-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// A surface smoother than this is a perfect mirror: floats no longer resolve its lobe.
inline constexpr float min_alpha = 1e-3F;

/// Keeps a view from exactly the horizon out of the divisions.
inline constexpr float min_view_cosine = 1e-4F;

/// Heitz 2014, "Understanding the masking-shadowing function in microfacet-based BRDFs". `wo` is above the
/// surface, and `wi` on either side.
struct Ggx {
    Float alpha;

    /// Dupuy and Benyoub 2023, "Sampling visible GGX normals with spherical caps".
    RAYKILN_WIDE Vec3 sample_visible_normal(const Vec3& wo, const Vec2& u) const {
        const Vec3 stretched = normalize({wo.x * alpha, wo.y * alpha, wo.z});
        const Vec3 half = sample_spherical_cap(u, 1 + stretched.z) + stretched;
        return normalize({half.x * alpha, half.y * alpha, max(half.z, 0)});
    }

    RAYKILN_WIDE Float visible_normal_pdf(const Vec3& wo, const Vec3& facet) const {
        const Float alpha2 = square(alpha);
        const Float spread = mul_add(alpha2, square(facet.z), square(facet.x) + square(facet.y));
        return (2 / pi) * alpha2 * dot(wo, facet) / (square(spread) * (wo.z + stretched_length(wo)));
    }

    /// The share of the facets visible from `wo` that `wi` sees too: G2 / G1, height-correlated.
    RAYKILN_WIDE Float unshadowed(const Vec3& wo, const Vec3& wi) const {
        const Float length_o = stretched_length(wo);
        return abs(wi.z) * (wo.z + length_o) / mul_add(abs(wi.z), length_o, wo.z * stretched_length(wi));
    }

    /// |w.z| (1 + 2 Lambda(w)), which unlike Lambda is finite at the horizon.
    RAYKILN_WIDE Float stretched_length(const Vec3& w) const {
        return length({w.x * alpha, w.y * alpha, w.z});
    }
};

/// The weight of the reflectance at the horizon against that at normal incidence (Schlick 1994).
RAYKILN_WIDE Float schlick_weight(Float cosine) {
    const Float complement = saturate(1 - cosine);
    return square(square(complement)) * complement;
}

struct Refraction {
    /// Of unpolarised light; 1 in total internal reflection.
    Float reflectance;
    Float cos_transmitted;
};

/// Fresnel's equations. `eta` is the index beyond the boundary over that before it.
RAYKILN_WIDE Refraction fresnel(Float cosine, Float eta) {
    const Float cos_t = safe_sqrt(1 - (1 - square(cosine)) / square(eta));
    const Float parallel = (eta * cosine - cos_t) / (eta * cosine + cos_t);
    const Float perpendicular = (cosine - eta * cos_t) / (cosine + eta * cos_t);
    return {select(cos_t > 0, 0.5F * (square(parallel) + square(perpendicular)), 1), cos_t};
}

/// An entry of `AlbedoTable`.
struct GgxAlbedo {
    Float total;
    Float grazing;

    /// Restores the light that bounces among facets more than once (Turquin 2019, "Practical multiple
    /// scattering compensation for microfacet models").
    RAYKILN_WIDE Color gain(const Color& f0) const { return mul_add(f0, 1 / total - 1, all_three(1)); }

    /// The albedo, gain included, of facets that reflect `f0` at normal incidence.
    RAYKILN_WIDE Color with(const Color& f0) const {
        return mul_add(f0, total - grazing, all_three(grazing)) * gain(f0);
    }
};

RAYKILN_WIDE Float bilinear(const AlbedoTable::Values& values, UInt corner, const Vec2& fraction) {
    const float* row = values.data();
    const float* next_row = row + AlbedoTable::side;
    return lerp(lerp(gather(row, corner), gather(row + 1, corner), fraction.x),
                lerp(gather(next_row, corner), gather(next_row + 1, corner), fraction.x), fraction.y);
}

RAYKILN_WIDE GgxAlbedo look_up_albedo(const AlbedoTable& table, Float cosine, Float roughness) {
    constexpr float last = AlbedoTable::side - 1;
    const Vec2 place{saturate(sqrt(cosine)) * last, saturate(roughness) * last};
    const UInt column = truncate(min(place.x, last - 1));
    const UInt row = truncate(min(place.y, last - 1));
    const UInt corner = row * AlbedoTable::side + column;
    const Vec2 fraction{place.x - to_float(column), place.y - to_float(row)};
    return {bilinear(table.total, corner, fraction), bilinear(table.grazing, corner, fraction)};
}

/// Integrates over a Fibonacci lattice.
RAYKILN_WIDE GgxAlbedo integrate_albedo(Float cosine, Float roughness) {
    constexpr int points = 610;
    constexpr int stride = 377;
    const Ggx ggx{max(square(roughness), min_alpha)};
    const Vec3 wo{safe_sqrt(1 - square(cosine)), 0, cosine};
    GgxAlbedo sums{0, 0};
    for (int i = 0; i < points; ++i) {
        const Vec2 u{(static_cast<float>(i) + 0.5F) / points,
                     (static_cast<float>(i * stride % points) + 0.5F) / points};
        const Vec3 facet = ggx.sample_visible_normal(wo, u);
        const Vec3 wi = reflect(wo, facet);
        const Float weight = select(wi.z > 0, ggx.unshadowed(wo, wi), 0);
        sums = {sums.total + weight, mul_add(weight, schlick_weight(dot(wo, facet)), sums.grazing)};
    }
    return {sums.total / points, sums.grazing / points};
}

inline void tabulate_albedo(AlbedoTable& table) {
    constexpr float last = AlbedoTable::side - 1;
    for (std::uint32_t row = 0; row < AlbedoTable::side; ++row) {
        for (std::uint32_t column = 0; column < AlbedoTable::side; column += lanes) {
            const Float cosine = max(square(to_float(lane_numbers() + column) / last), min_view_cosine);
            const GgxAlbedo albedo = integrate_albedo(cosine, static_cast<float>(row) / last);
            store(albedo.total, &table.total[row * AlbedoTable::side + column]);
            store(albedo.grazing, &table.grazing[row * AlbedoTable::side + column]);
        }
    }
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
