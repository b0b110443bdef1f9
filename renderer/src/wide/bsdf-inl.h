// How surfaces scatter light. Directions are in world space and point away from the surface: `wo` to the
// viewer, `wi` to the light.

#if defined(RAYKILN_RENDERER_WIDE_BSDF_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_WIDE_BSDF_INL_H
#undef RAYKILN_RENDERER_WIDE_BSDF_INL_H
#else
#define RAYKILN_RENDERER_WIDE_BSDF_INL_H
#endif

#include "wide/microfacet-inl.h"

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

struct Lambert {
    Color albedo;
    Normals normals;

    RAYKILN_WIDE Float pdf(const Vec3& wi) const {
        return select(dot(wi, normals.geometric) > 0, max(dot(wi, normals.shading), 0) * (1 / pi), 0);
    }

    RAYKILN_WIDE BsdfValue evaluate(const Vec3& wi) const {
        const Float density = pdf(wi);
        return {albedo * density, density};
    }

    RAYKILN_WIDE BsdfSample sample(const Vec2& u, Float /*u_lobe*/) const {
        const Vec3 wi = frame_around(normals.shading).to_world(sample_cosine_hemisphere(u));
        const Float density = pdf(wi);
        return {wi, zero_unless(density > 0, albedo), density, 1};
    }
};

/// The wide form of `MaterialRecord`.
struct LayeredMaterial {
    Color base_color;
    /// Where this is false, the lane is plain Lambert.
    Mask layered;
    Color coat_f0;
    Float specular;
    Float metallic;
    Float roughness;
    Float transmission;
    /// The index beyond the surface over that on the viewer's side.
    Float eta;
};

/// Bends the shading normal just enough that the mirror direction stays above the triangle, where it would
/// otherwise give a black fringe (Keller et al. 2017, "The Iray light transport simulation and rendering
/// system", appendix A.3).
RAYKILN_WIDE Vec3 specular_normal(const Normals& normals, const Vec3& wo) {
    constexpr float least_elevation = 0.02F;
    const Vec3 mirrored = reflect(wo, normals.shading);
    const Float shortfall =
        min(0.5F * dot(wo, normals.geometric), least_elevation) - dot(mirrored, normals.geometric);
    const Vec3 lifted = normalize(mul_add(normals.geometric, shortfall, mirrored));
    return select(shortfall > 0, normalize(wo + lifted), normals.shading);
}

/// The glTF material: a matte base, and one set of GGX facets that are metal, coat and glass in shares. Its
/// plain lanes give the very bits that `Lambert` does, so a path cannot tell which of the two shaded it.
class LayeredBsdf {
public:
    RAYKILN_WIDE LayeredBsdf(const LayeredMaterial& material, const Normals& normals, const Vec3& wo,
                             const AlbedoTable& table)
        : base_{material.base_color, normals},
          layered_(material.layered),
          frame_(frame_around(specular_normal(normals, wo))),
          wo_(frame_.to_local(wo)),
          smooth_(square(material.roughness) < min_alpha),
          ggx_{max(square(material.roughness), min_alpha)},
          eta_(select(smooth_ | (abs(material.eta - 1) > min_rough_contrast), material.eta,
                      1 + min_rough_contrast)),
          glass_((1 - material.metallic) * material.transmission) {
        wo_.z = max(wo_.z, min_view_cosine);
        share_energy(material, table);
    }

    HWY_NOINLINE BsdfValue evaluate(const Vec3& wi) const {
        const BsdfValue matte = base_.evaluate(wi);
        const BsdfValue facets = evaluate_facets(wi);
        return {select(layered_, mul_add(matte.value, matte_, facets.value), matte.value),
                select(layered_, mul_add(matte.pdf, matte_chance_, facets.pdf), matte.pdf)};
    }

    HWY_NOINLINE BsdfSample sample(const Vec2& u, Float u_lobe) const {
        const BsdfSample matte = base_.sample(u, u_lobe);
        const Mask on_facet = layered_ & (u_lobe >= matte_chance_);

        const Vec3 facet = select(smooth_, Vec3{0, 0, 1}, ggx_.sample_visible_normal(wo_, u));
        const Float cosine = dot(wo_, facet);
        const Refraction refraction = fresnel(cosine, eta_);
        const Mask refracts = on_facet & (1 - u_lobe <= glass_chance_ * (1 - refraction.reflectance));
        const Vec3 refracted = mul_add(facet, cosine / eta_ - refraction.cos_transmitted, -wo_ / eta_);
        const Vec3 local = select(refracts, refracted, reflect(wo_, facet));
        const Vec3 wi = select(on_facet, frame_.to_world(local), matte.direction);
        const Mask valid = (on_facet & leaves_by(refracts, local, wi)) | (~on_facet & (matte.pdf > 0));

        const Mask perfect = on_facet & smooth_;
        const BsdfValue mirror = facet_response(refracts, cosine, refraction.reflectance);
        const BsdfValue spread = evaluate(wi);
        const Float chance = select(perfect, mirror.pdf, spread.pdf);
        const Color weight =
            zero_unless(valid & (chance > 0), select(perfect, mirror.value, spread.value) / chance);
        return {wi, select(layered_, weight, matte.weight), select(perfect, infinity, spread.pdf),
                select(refracts, eta_, 1)};
    }

private:
    /// Rough glass of index 1 has no half vector, so its index is kept this far from 1.
    static constexpr float min_rough_contrast = 0.01F;

    /// The base gets what the coat does not reflect toward the viewer, so that white stays white at every
    /// angle. Each lobe is sampled in proportion to its albedo.
    RAYKILN_WIDE void share_energy(const LayeredMaterial& material, const AlbedoTable& table) {
        const GgxAlbedo rough = look_up_albedo(table, wo_.z, material.roughness);
        const GgxAlbedo albedo{select(smooth_, 1, rough.total),
                               select(smooth_, schlick_weight(wo_.z), rough.grazing)};
        const Float opaque = (1 - material.metallic) * (1 - material.transmission);
        const Float coat = opaque * material.specular;
        const Color metal_gain = albedo.gain(material.base_color) * material.metallic;
        const Color coat_gain = albedo.gain(material.coat_f0) * coat;
        facing_ = metal_gain * material.base_color + coat_gain * material.coat_f0;
        grazing_ = metal_gain + coat_gain;

        const Color coat_albedo = albedo.with(material.coat_f0) * coat;
        matte_ = max(opaque - max_component(coat_albedo), 0);

        const Float matte = matte_ * max_component(material.base_color);
        const Float gloss =
            max_component(mul_add(albedo.with(material.base_color), material.metallic, coat_albedo));
        const Float total = max(matte + gloss + glass_, std::numeric_limits<float>::min());
        matte_chance_ = matte / total;
        gloss_chance_ = gloss / total;
        glass_chance_ = glass_ / total;
    }

    /// Whether a direction is on the side that the event calls for, by both normals.
    RAYKILN_WIDE Mask leaves_by(Mask refracts, const Vec3& local, const Vec3& wi) const {
        const Float side = select(refracts, Float(-1), Float(1));
        return (side * local.z > 0) & (side * dot(wi, base_.normals.geometric) > 0);
    }

    /// What one facet passes on, and the chance that `sample` takes that way. Radiance falls by eta squared
    /// on leaving the denser side (Veach 1997, section 5.2).
    RAYKILN_WIDE BsdfValue facet_response(Mask refracts, Float cosine, Float reflectance) const {
        const Color reflected =
            lerp(facing_, grazing_, schlick_weight(cosine)) + all_three(glass_ * reflectance);
        const Color transmitted = base_.albedo * (glass_ * (1 - reflectance) / square(eta_));
        return {select(refracts, transmitted, reflected),
                select(refracts, glass_chance_ * (1 - reflectance),
                       mul_add(glass_chance_, reflectance, gloss_chance_))};
    }

    /// Walter et al. 2007, "Microfacet models for refraction through rough surfaces", equations 13 to 21.
    RAYKILN_WIDE BsdfValue evaluate_facets(const Vec3& wi) const {
        const Vec3 local = frame_.to_local(wi);
        const Mask refracts = local.z < 0;
        const Vec3 half = mul_add(local, select(refracts, eta_, 1), wo_);
        const Vec3 facet = half / copy_sign(length(half), half.z);
        const Float cos_o = dot(wo_, facet);
        const Float cos_i = dot(local, facet);
        const Mask valid = ~smooth_ & leaves_by(refracts, local, wi) & (cos_o > 0) & (cos_i * local.z > 0);

        const Float jacobian = square(select(refracts, eta_, 1)) * abs(cos_i) / dot(half, half);
        const Float density = ggx_.visible_normal_pdf(wo_, facet) * jacobian;
        const BsdfValue response = facet_response(refracts, cos_o, fresnel(cos_o, eta_).reflectance);
        return {zero_unless(valid, response.value * (density * ggx_.unshadowed(wo_, local))),
                select(valid, response.pdf * density, 0)};
    }

    Lambert base_;
    Mask layered_;
    Frame frame_;
    Vec3 wo_;
    Mask smooth_;
    Ggx ggx_;
    Float eta_;
    /// The shares of the glass and of the matte base.
    Float glass_;
    Float matte_ = 0;
    /// The reflectance of metal and coat together, at normal incidence and at the horizon.
    Color facing_ = all_three(0);
    Color grazing_ = all_three(0);
    Float matte_chance_ = 0;
    Float gloss_chance_ = 0;
    Float glass_chance_ = 0;
};

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
