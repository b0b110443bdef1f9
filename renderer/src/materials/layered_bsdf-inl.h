// The whole glTF material.

#if defined(RAYKILN_RENDERER_LAYERED_BSDF_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_LAYERED_BSDF_INL_H
#undef RAYKILN_RENDERER_LAYERED_BSDF_INL_H
#else
#define RAYKILN_RENDERER_LAYERED_BSDF_INL_H
#endif

#include <optional>

#include "materials/albedo-inl.h"
#include "materials/bsdf-inl.h"
#include "materials/exact_facets-inl.h"
#include "materials/sheen-inl.h"
#include "materials/thin_film-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// What few materials have. A lane without one of them has 0 for it, and then gives the same bits as without
/// any.
struct RareLayers {
    Color sheen_color = all_three(0);
    Float sheen_roughness = 0;
    ThinFilm film{};
    Float anisotropy = 0;
    /// The direction in which highlights stretch. It need not lie exactly in the surface.
    Vec3 grain{1, 0, 0};
    Float diffuse_transmission = 0;
    Color diffuse_transmission_color = all_three(1);
    /// See `Conventions`.
    Mask follows_pbrt = first_lanes(0);
    Color metal_ior = all_three(1);
};

/// The wide form of `MaterialRecord`, as the viewer meets it.
struct LayeredMaterial {
    Color base_color;
    /// Where this is false, the lane is plain Lambert.
    Mask layered;
    Color specular_color = all_three(1);
    Float specular = 0;
    Float metallic = 0;
    Float roughness = 0;
    Float transmission = 0;
    /// The index beyond the surface over that on the viewer's side.
    Float eta = 1;
    Mask thin = first_lanes(0);
    /// See `PathQueue::pass_through_chance`. That light is not the BSDF's to scatter.
    Float pass_through_chance = 0;
    Float clearcoat = 0;
    Float clearcoat_roughness = 0;
    Vec3 clearcoat_normal{0, 0, 1};
    GlassSpecular glass_specular{};
    std::optional<RareLayers> rare = std::nullopt;

    /// Along the grain.
    RAYKILN_WIDE Float widest_roughness() const {
        return rare ? select(rare->anisotropy > 0, sqrt(lerp(square(roughness), 1, square(rare->anisotropy))),
                             roughness)
                    : roughness;
    }

    /// The lanes that scatter light from behind.
    RAYKILN_WIDE Mask transmits() const {
        const Mask by_glass = (transmission > 0) & ~(pass_through_chance > 0);
        return rare ? by_glass | (rare->diffuse_transmission > 0) : by_glass;
    }

    /// The shares of the glass and of the matte base, before the coats have taken theirs.
    RAYKILN_WIDE Float glass_share() const { return (1 - metallic) * transmission; }
    RAYKILN_WIDE Float matte_share() const { return (1 - metallic) * (1 - transmission); }
};

/// Bends the shading normal just enough that the mirror direction stays above the triangle, where it would
/// otherwise give a black fringe (Keller et al. 2017, "The Iray light transport simulation and rendering
/// system", appendix A.3).
RAYKILN_WIDE Vec3 specular_normal(const Normals& normals, const Vec3& wo) {
    constexpr float least_elevation = 0.02F;
    const Vec3 mirrored = reflect(wo, normals.shading);
    const Float shortfall =
        min(0.5F * dot(wo, normals.geometric), least_elevation) - dot(mirrored, normals.geometric);
    const Vec3 raised = normalize(mul_add(normals.geometric, shortfall, mirrored));
    return select(shortfall > 0, normalize(wo + raised), normals.shading);
}

/// One layer of GGX facets, as seen from one direction.
struct GgxLayer {
    RAYKILN_WIDE GgxLayer(const Normals& normals, const Vec3& view, Float roughness)
        : frame(frame_around(specular_normal(normals, view))),
          wo(frame.to_local(view)),
          smooth(square(roughness) < min_alpha),
          ggx{max(square(roughness), min_alpha)} {
        wo.z = max(wo.z, min_view_cosine);
    }

    /// Turns the frame's x along the grain, in the lanes that have one.
    RAYKILN_WIDE void stretch(const Vec3& view, const RareLayers& rare) {
        const Vec3 across = cross(frame.normal, rare.grain);
        const Mask turns = (rare.anisotropy > 0) & (dot(across, across) > 0);
        const Vec3 y = normalize(across);
        frame = {select(turns, cross(y, frame.normal), frame.tangent), select(turns, y, frame.bitangent),
                 frame.normal};
        const Vec3 turned = frame.to_local(view);
        wo = {turned.x, turned.y, wo.z};
        ggx = ggx.stretched(rare.anisotropy);
        smooth = smooth & ~(square(rare.anisotropy) >= min_alpha);
    }

    RAYKILN_WIDE Vec3 sample(const Vec2& u) const {
        return select(smooth, Vec3{0, 0, 1}, ggx.sample_visible_normal(wo, u));
    }

    RAYKILN_WIDE GgxAlbedo albedo(const AlbedoLookup& lookup) const {
        const GgxAlbedo rough = lookup.mirrors();
        return {select(smooth, 1, rough.total), select(smooth, schlick_weight(wo.z), rough.grazing)};
    }

    Frame frame;
    Vec3 wo;
    Mask smooth;
    Ggx ggx;
};

/// A direction that one lobe chose.
struct LobeSample {
    Vec3 direction;
    Mask valid;
    /// Where the lobe is perfectly smooth, with what it passes on and the chance of choosing it.
    Mask perfect;
    BsdfValue response;
    Float eta;
};

/// A coat is faint but mirrors the brightest things in a scene, so lobes are chosen by the root of their
/// albedo.
RAYKILN_WIDE Float lobe_weight(Float albedo) { return safe_sqrt(albedo); }

/// A colourless varnish that only reflects (KHR_materials_clearcoat).
class Clearcoat {
public:
    RAYKILN_WIDE Clearcoat(const LayeredMaterial& material, const Vec3& geometric, const Vec3& wo,
                           const AlbedoTable& table)
        : microfacets_({geometric, material.clearcoat_normal}, wo, material.clearcoat_roughness),
          geometric_(geometric) {
        const GgxAlbedo own = microfacets_.albedo({table, microfacets_.wo.z, material.clearcoat_roughness});
        strength_ = own.gain(all_three(clearcoat_f0)).x * material.clearcoat;
        albedo_ = own.with(all_three(clearcoat_f0)).x * material.clearcoat;
    }

    RAYKILN_WIDE Float albedo() const { return albedo_; }

    RAYKILN_WIDE BsdfValue evaluate(const Vec3& wi, Mask at_terminator) const {
        const Vec3 local = microfacets_.frame.to_local(wi);
        const Vec3 facet = normalize(microfacets_.wo + local);
        const Float cosine = dot(microfacets_.wo, facet);
        const Mask valid = ~microfacets_.smooth & (local.z > 0) & (at_terminator | (dot(wi, geometric_) > 0));
        const Float density = microfacets_.ggx.visible_normal_pdf(microfacets_.wo, facet) / (4 * cosine);
        const Float value =
            reflectance(cosine) * density * microfacets_.ggx.unshadowed(microfacets_.wo, local);
        return {all_three(select(valid, value, 0)), select(valid, density, 0)};
    }

    RAYKILN_WIDE LobeSample sample(const Vec2& u) const {
        const Vec3 local = reflect(microfacets_.wo, microfacets_.sample(u));
        const Vec3 wi = microfacets_.frame.to_world(local);
        return {wi,
                (local.z > 0) & (dot(wi, geometric_) > 0),
                microfacets_.smooth,
                {all_three(reflectance(microfacets_.wo.z)), 1},
                1};
    }

private:
    RAYKILN_WIDE Float reflectance(Float cosine) const {
        return strength_ * lerp(clearcoat_f0, 1, schlick_weight(cosine));
    }

    GgxLayer microfacets_;
    Vec3 geometric_;
    Float strength_ = 0;
    Float albedo_ = 0;
};

/// What lies under the clearcoat: a matte base, and one set of facets that are metal, coat and glass in
/// shares.
class Substrate {
public:
    /// `share` is the part of the light that the clearcoat leaves to it.
    RAYKILN_WIDE Substrate(const LayeredMaterial& material, const Normals& normals, const Vec3& wo,
                           const AlbedoTable& table, Float share)
        : base_{material.base_color, normals},
          microfacets_(normals, wo, material.roughness),
          thin_(material.thin),
          eta_(select(microfacets_.smooth, material.eta, rough_glass_eta(material.eta))),
          bend_(select(thin_, 1, eta_)),
          specular_(material.glass_specular) {
        const AlbedoLookup lookup(table, microfacets_.wo.z, material.roughness);
        GgxAlbedo albedo = microfacets_.albedo(lookup);
        if (material.rare) {
            take_rare_layers(material, wo, table, lookup, albedo, share);
        }
        share_energy(material, lookup, albedo, share);
    }

    RAYKILN_WIDE const Lambert& base() const { return base_; }

    /// The sum of its lobes' weights.
    RAYKILN_WIDE Float weight() const { return weight_; }

    RAYKILN_WIDE GlossLobe gloss() const {
        const Vec3& wo = microfacets_.wo;
        return {select(microfacets_.smooth, 0, gloss_chance_),
                microfacets_.frame.to_world({-wo.x, -wo.y, wo.z}), 4 * square(microfacets_.ggx.alpha)};
    }

    RAYKILN_WIDE Mask takes_matte(Float u_lobe) const {
        return (u_lobe < matte_chance_) & (u_lobe >= (far_side_ ? matte_chance_ * far_side_->chance : 0));
    }

    RAYKILN_WIDE BsdfValue evaluate(const Vec3& wi, Mask at_terminator) const {
        BsdfValue matte = base_.evaluate(wi, at_terminator);
        if (far_side_) {
            const Float behind = base_.evaluate(-wi).pdf;
            matte = {mul_add(far_side_->albedo, behind, matte.value * (1 - far_side_->share)),
                     lerp(matte.pdf, behind, far_side_->chance)};
        }
        if (exact_) {
            matte.value = matte.value * exact_->coat_transmittance(abs(dot(wi, base_.normals.shading)));
        }
        const BsdfValue facets = evaluate_microfacets(wi, at_terminator);
        return {mul_add(matte.value, matte_, facets.value), mul_add(matte.pdf, matte_chance_, facets.pdf)};
    }

    RAYKILN_WIDE LobeSample sample(const BsdfSample& matte, const Vec2& u, Float u_lobe) const {
        const Mask on_facet = u_lobe >= matte_chance_;
        const Vec3 facet = microfacets_.sample(u);
        const Float cosine = dot(microfacets_.wo, facet);
        Vec3 local = reflect(microfacets_.wo, facet);
        Mask passes = first_lanes(0);
        Color reflectance = all_three(0);
        if (any_glass_) {
            const Refraction refraction = fresnel(cosine, eta_);
            reflectance = specular_.reflectance(refraction.reflectance);
            passes = on_facet & (1 - u_lobe <= glass_chance_ * (1 - max_component(reflectance))) &
                     (glass_chance_ > 0);
            const Vec3 beyond = select(thin_, Vec3{local.x, local.y, -local.z},
                                       refract(microfacets_.wo, facet, cosine, eta_, refraction));
            local = select(passes, beyond, local);
        }
        const Vec3 scattered =
            far_side_ ? select(u_lobe < matte_chance_ * far_side_->chance, -matte.direction, matte.direction)
                      : matte.direction;
        const Vec3 wi = select(on_facet, microfacets_.frame.to_world(local), scattered);
        return {wi, (on_facet & leaves_by(passes, local, wi, first_lanes(0))) | (~on_facet & (matte.pdf > 0)),
                on_facet & microfacets_.smooth, facet_response(passes, cosine, reflectance),
                select(passes, bend_, 1)};
    }

    /// The weight of the light that comes from `wi` through a facet, which was chosen among all the facets.
    RAYKILN_WIDE Color transmitted(const Vec3& world_facet, const Vec3& wi) const {
        const Vec3& wo = microfacets_.wo;
        const Vec3 facet = microfacets_.frame.to_local(world_facet);
        const Vec3 local = microfacets_.frame.to_local(wi);
        const Mask passes = first_lanes(lanes);
        const Float cosine = dot(wo, facet);
        const Float masking = microfacets_.ggx.visibility(wo, facet) * microfacets_.ggx.unshadowed(wo, local);
        return zero_unless(leaves_by(passes, local, wi, first_lanes(0)) & (cosine > 0) & (facet.z > 0),
                           facet_response(passes, cosine, glass_reflectance(cosine)).value *
                               select(microfacets_.smooth, 1, masking));
    }

private:
    /// The part of the matte base that scatters to the other side, and the chance of choosing it there.
    struct FarSide {
        Float share;
        /// Times that share.
        Color albedo;
        Float chance;
    };

    /// What facets reflect at normal incidence and at the horizon, and in all.
    struct Reflection {
        Color facing;
        Color grazing;
        Color albedo;
    };

    HWY_NOINLINE void take_rare_layers(const LayeredMaterial& material, const Vec3& view,
                                       const AlbedoTable& table, const AlbedoLookup& lookup,
                                       GgxAlbedo& albedo, Float left) {
        const RareLayers& rare = *material.rare;
        if (any(rare.follows_pbrt)) {
            albedo.is_restored = ~rare.follows_pbrt;
            const Float own = select(rare.follows_pbrt, left, 0);
            exact_ = ExactFacets(table, material.roughness, own * material.metallic, material.base_color,
                                 rare.metal_ior, own * material.matte_share() * material.specular,
                                 material.eta, material.clearcoat);
        }
        if (any(rare.anisotropy > 0)) {
            microfacets_.stretch(view, rare);
            const Vec3& wo = microfacets_.wo;
            const GgxAlbedo own = lookup.stretched_mirrors(
                rare.anisotropy, abs(wo.x) / max(length({wo.x, wo.y, 0}), min_view_cosine));
            const Mask is_stretched = (rare.anisotropy > 0) & ~microfacets_.smooth;
            albedo = {select(is_stretched, own.total, albedo.total),
                      select(is_stretched, own.grazing, albedo.grazing), albedo.is_restored};
        }
        if (any((rare.film.strength > 0) & (material.transmission > 0))) {
            specular_ = rare.film.on_glass(specular_, microfacets_.wo.z, eta_);
        }
        if (const Float share = rare.diffuse_transmission; any(share > 0)) {
            const Color behind = rare.diffuse_transmission_color * share;
            const Float both = mul_add(max_component(material.base_color), 1 - share, max_component(behind));
            far_side_ = {share, behind, select(both > 0, max_component(behind) / both, 0)};
        }
    }

    /// A film has one colour over the whole lobe, which keeps the lobe's albedo known. It is that of a
    /// typical facet: the one whose weight in Schlick's formula is the mean.
    HWY_NOINLINE static void add_film(const ThinFilm& film, const GgxAlbedo& albedo, const Color& f0,
                                      Float share, Reflection& reflection) {
        const Color own = film.reflectance(1 - power(albedo.grazing / albedo.total, 0.2F), f0);
        const Color filmed = albedo.gain(own) * own * share;
        const auto blend = [&](const Color& bare, const Color& other) HWY_ATTR {
            return select((film.strength > 0) & (share > 0), lerp(bare, other, film.strength), bare);
        };
        reflection = {blend(reflection.facing, filmed), blend(reflection.grazing, filmed),
                      blend(reflection.albedo, filmed * albedo.total)};
    }

    RAYKILN_WIDE static Reflection reflection_of(const LayeredMaterial& material, const GgxAlbedo& albedo,
                                                 const Color& f0, Float share) {
        const Color gain = albedo.gain(f0) * share;
        Reflection reflection{gain * f0, gain, albedo.with(f0) * share};
        if (material.rare && any((material.rare->film.strength > 0) & (share > 0))) {
            add_film(material.rare->film, albedo, f0, share, reflection);
        }
        return reflection;
    }

    /// The base gets what the coat does not reflect toward the viewer, so that white stays white at every
    /// angle.
    RAYKILN_WIDE void share_energy(const LayeredMaterial& material, const AlbedoLookup& lookup,
                                   const GgxAlbedo& albedo, Float share) {
        const Float metal = share * material.metallic;
        const Float opaque = (share - metal) * (1 - material.transmission);
        const Float clear = (share - metal) * material.transmission;
        const Float glass = select(material.pass_through_chance > 0, 0, clear);
        const Float sheet_mirror = max(clear - glass - material.pass_through_chance, 0);
        const Float coat = opaque * material.specular;
        const Color f0 = material.specular_color * square((material.eta - 1) / (material.eta + 1));
        const Color coat_f0{min(f0.x, 1), min(f0.y, 1), min(f0.z, 1)};

        const Reflection of_metal = reflection_of(material, albedo, material.base_color, metal);
        const Reflection of_coat = reflection_of(material, albedo, coat_f0, coat);
        Color sheet_gain = all_three(sheet_mirror / albedo.total);
        if (any(sheet_mirror > 0)) {
            const Color tint = specular_.reflectance(fresnel(microfacets_.wo.z, eta_).reflectance);
            sheet_gain =
                select(max_component(tint) > 0, sheet_gain * (tint / max_component(tint)), sheet_gain);
        }
        facing_ = of_metal.facing + of_coat.facing + sheet_gain;
        grazing_ = of_metal.grazing + of_coat.grazing + sheet_gain;
        matte_ = max(opaque - max_component(of_coat.albedo), 0);

        any_glass_ = any(glass > 0);
        const Mask rough_solid = (glass > 0) & ~thin_ & ~microfacets_.smooth;
        const Float kept =
            any(rough_solid) ? select(rough_solid, lookup.glass(eta_), albedo.total) : albedo.total;
        glass_ = glass / select(albedo.is_restored, kept, 1);

        Float brightest = max_component(material.base_color);
        if (far_side_) {
            brightest = mul_add(brightest, 1 - far_side_->share, max_component(far_side_->albedo));
        }
        const Float matte = lobe_weight(matte_ * brightest);
        const Float gloss = lobe_weight(max_component(of_metal.albedo + of_coat.albedo) + sheet_mirror);
        weight_ = max(matte + gloss + lobe_weight(glass), std::numeric_limits<float>::min());
        matte_chance_ = matte / weight_;
        gloss_chance_ = gloss / weight_;
        glass_chance_ = lobe_weight(glass) / weight_;
    }

    /// Whether a direction is on the side that the event calls for, by both normals.
    RAYKILN_WIDE Mask leaves_by(Mask passes, const Vec3& local, const Vec3& wi, Mask at_terminator) const {
        const Float side = select(passes, Float(-1), Float(1));
        return (side * local.z > 0) & (at_terminator | (side * dot(wi, base_.normals.geometric) > 0));
    }

    RAYKILN_WIDE Color glass_reflectance(Float cosine) const {
        return any_glass_ ? specular_.reflectance(fresnel(cosine, eta_).reflectance) : all_three(0);
    }

    /// What one facet passes on, and the chance that `sample` takes that way. Radiance falls by eta squared
    /// on leaving the denser side (Veach 1997, section 5.2).
    RAYKILN_WIDE BsdfValue facet_response(Mask passes, Float cosine, const Color& of_glass) const {
        const Float reflectance = max_component(of_glass);
        const Color opaque = lerp(facing_, grazing_, schlick_weight(cosine));
        const Color reflected = (exact_ ? exact_->corrected(opaque, cosine) : opaque) + of_glass * glass_;
        const Color transmitted = base_.albedo * (glass_ * (1 - reflectance) / square(bend_));
        return {select(passes, transmitted, reflected),
                select(passes, glass_chance_ * (1 - reflectance),
                       mul_add(glass_chance_, reflectance, gloss_chance_))};
    }

    /// Walter et al. 2007, "Microfacet models for refraction through rough surfaces", equations 13 to 21. A
    /// sheet transmits by the mirror image of its reflection (KHR_materials_transmission).
    RAYKILN_WIDE BsdfValue evaluate_microfacets(const Vec3& wi, Mask at_terminator) const {
        const Vec3& wo = microfacets_.wo;
        const Vec3 given = microfacets_.frame.to_local(wi);
        const Mask passes = given.z < 0;
        const Vec3 local{given.x, given.y, select(thin_, abs(given.z), given.z)};
        const Float eta = select(passes, bend_, 1);
        const Vec3 half = mul_add(local, eta, wo);
        const Vec3 facet = half / copy_sign(length(half), half.z);
        const Float cos_o = dot(wo, facet);
        const Float cos_i = dot(local, facet);
        const Mask valid = ~microfacets_.smooth & leaves_by(passes, given, wi, at_terminator) & (cos_o > 0) &
                           (cos_i * local.z > 0);

        const Float jacobian = square(eta) * abs(cos_i) / dot(half, half);
        const Float density = microfacets_.ggx.visible_normal_pdf(wo, facet) * jacobian;
        const BsdfValue response = facet_response(passes, cos_o, glass_reflectance(cos_o));
        return {zero_unless(valid, response.value * (density * microfacets_.ggx.unshadowed(wo, local))),
                select(valid, response.pdf * density, 0)};
    }

    Lambert base_;
    GgxLayer microfacets_;
    Mask thin_;
    Float eta_;
    /// The relative index by which light is bent.
    Float bend_;
    GlassSpecular specular_;
    /// The shares of the glass and of the matte base.
    Float glass_ = 0;
    Float matte_ = 0;
    /// The reflectance of all but the glass, at normal incidence and at the horizon.
    Color facing_ = all_three(0);
    Color grazing_ = all_three(0);
    Float weight_ = 0;
    Float matte_chance_ = 0;
    Float gloss_chance_ = 0;
    Float glass_chance_ = 0;
    bool any_glass_ = false;
    std::optional<FarSide> far_side_;
    std::optional<ExactFacets> exact_;
};

/// A lane gives the same bits whatever layers its neighbours have, and a plain lane those of `Lambert`.
class LayeredBsdf {
public:
    HWY_NOINLINE LayeredBsdf(const LayeredMaterial& material, const Normals& normals, const Vec3& wo,
                             const AlbedoTable& table)
        : layered_(material.layered),
          coat_(any(material.clearcoat > 0)
                    ? std::optional<Clearcoat>(Clearcoat(material, normals.geometric, wo, table))
                    : std::nullopt),
          sheen_(material.rare && any(is_not_black(material.rare->sheen_color))
                     ? std::optional<Sheen>(Sheen(material.rare->sheen_color, material.rare->sheen_roughness,
                                                  normals, wo, table, under_coat()))
                     : std::nullopt),
          substrate_(material, normals, wo, table,
                     sheen_ ? max(under_coat() - sheen_->albedo(), 0) : under_coat()) {
        Float below = substrate_.weight();
        if (sheen_) {
            below = below + lobe_weight(sheen_->albedo());
            sheen_chance_ = lobe_weight(sheen_->albedo()) / below;
        }
        if (coat_) {
            const Float weight = lobe_weight(coat_->albedo());
            coat_chance_ = weight / (weight + below);
        }
    }

    HWY_NOINLINE BsdfValue evaluate(const Vec3& wi, Mask at_terminator = first_lanes(0)) const {
        BsdfValue sum = substrate_.evaluate(wi, at_terminator);
        if (sheen_) {
            const BsdfValue sheen = sheen_->evaluate(wi, at_terminator);
            sum = {sum.value + sheen.value, lerp(sum.pdf, sheen.pdf, sheen_chance_)};
        }
        if (coat_) {
            const BsdfValue coat = coat_->evaluate(wi, at_terminator);
            sum = {sum.value + coat.value, lerp(sum.pdf, coat.pdf, coat_chance_)};
        }
        const BsdfValue plain = substrate_.base().evaluate(wi, at_terminator);
        return {select(layered_, sum.value, plain.value), select(layered_, sum.pdf, plain.pdf)};
    }

    HWY_NOINLINE BsdfSample sample(const Vec2& u, Float u_lobe) const {
        const BsdfSample plain = substrate_.base().sample(u, u_lobe);
        const LobeSample lobe = choose(plain, u, u_lobe);
        const BsdfValue spread = evaluate(lobe.direction);
        const Float chance = select(lobe.perfect, lobe.response.pdf, spread.pdf);
        const Color weight = zero_unless(lobe.valid & (chance > 0),
                                         select(lobe.perfect, lobe.response.value, spread.value) / chance);
        return {select(layered_, lobe.direction, plain.direction), select(layered_, weight, plain.weight),
                select(layered_, select(lobe.perfect, infinity, spread.pdf), plain.pdf),
                select(layered_, lobe.eta, 1)};
    }

    RAYKILN_WIDE Mask takes_matte(Float u_lobe) const {
        const Float u_under = (u_lobe - coat_chance_) / (1 - coat_chance_);
        return ~layered_ | substrate_.takes_matte((u_under - sheen_chance_) / (1 - sheen_chance_));
    }

    /// That of the substrate. A clearcoat is mostly so smooth that its own samples find its light.
    RAYKILN_WIDE GlossLobe gloss() const {
        GlossLobe lobe = substrate_.gloss();
        lobe.share = select(layered_, lobe.share * (1 - sheen_chance_), 0);
        return lobe;
    }

    RAYKILN_WIDE const Substrate& substrate() const { return substrate_; }

private:
    RAYKILN_WIDE Float under_coat() const { return coat_ ? max(1 - coat_->albedo(), 0) : 1; }

    RAYKILN_WIDE LobeSample choose(const BsdfSample& matte, const Vec2& u, Float u_lobe) const {
        const Float u_under = (u_lobe - coat_chance_) / (1 - coat_chance_);
        LobeSample lobe =
            substrate_.sample(matte, u, sheen_ ? (u_under - sheen_chance_) / (1 - sheen_chance_) : u_under);
        if (sheen_) {
            const Vec3 wi = sheen_->sample(u);
            lobe = either(u_under, sheen_chance_,
                          {wi, sheen_->is_above(wi), first_lanes(0), {all_three(0), 1}, 1}, lobe);
        }
        return coat_ ? either(u_lobe, coat_chance_, coat_->sample(u), lobe) : lobe;
    }

    /// The sample of a layer that only reflects, or else that of all under it.
    RAYKILN_WIDE static LobeSample either(Float u_lobe, Float chance, const LobeSample& over,
                                          const LobeSample& under) {
        const Mask on_top = u_lobe < chance;
        return {select(on_top, over.direction, under.direction),
                (on_top & over.valid) | (~on_top & under.valid),
                (on_top & over.perfect) | (~on_top & under.perfect),
                {select(on_top, over.response.value, under.response.value),
                 select(on_top, chance, under.response.pdf * (1 - chance))},
                select(on_top, 1, under.eta)};
    }

    Mask layered_;
    std::optional<Clearcoat> coat_;
    std::optional<Sheen> sheen_;
    Substrate substrate_;
    /// That of the sheen is among what is under the coat.
    Float sheen_chance_ = 0;
    Float coat_chance_ = 0;
};

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
