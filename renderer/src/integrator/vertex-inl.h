// Where a vector of rays ends, and how light scatters there.

#if defined(RAYKILN_RENDERER_VERTEX_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_VERTEX_INL_H
#undef RAYKILN_RENDERER_VERTEX_INL_H
#else
#define RAYKILN_RENDERER_VERTEX_INL_H
#endif

#include <algorithm>
#include <span>

#include "integrator/path_state-inl.h"
#include "materials/material-inl.h"
#include "media/phase-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// Reads the meshes at the hits of a queue, vector by vector.
class HitReader {
public:
    explicit HitReader(const RenderContext& context)
        : context_(context),
          faces_(context.geometry.faces()),
          has_attributes_(faces_.empty() || context.materials.any_have(Trait::textured) ||
                          context.materials.any_have(Trait::anisotropic) ||
                          !context.geometry.instances()[0].mesh->normals.empty() ||
                          !context.geometry.instances()[0].mesh->colors.empty()) {}

    RAYKILN_WIDE const HitData& data() const { return data_; }

    /// Starts to load what the vectors after the one at `first` will read.
    RAYKILN_WIDE void prefetch(const PathQueue& paths, std::size_t first, std::size_t end) const {
        const auto hits_from = [&](std::size_t start) {
            start = std::min(start, end);
            return std::span(&paths.hits[start], std::min(lanes, end - start));
        };
        const std::span<const accel::Hit> far = hits_from(first + 2 * max_lanes);
        if (!faces_.empty()) {
            for (const accel::Hit& hit : far) {
                __builtin_prefetch(&faces_[std::min<std::size_t>(hit.face, faces_.size() - 1)]);
            }
        }
        if (has_attributes_) {
            prefetch_faces(context_.geometry, far);
            prefetch_vertices(context_.geometry, hits_from(first + max_lanes));
        }
    }

    /// The materials stay valid until the next call.
    RAYKILN_WIDE HitMaterials read(const PathQueue& paths, std::size_t first, const Intersection& hit,
                                   Mask on_surface) {
        const accel::Hit* hits = &paths.hits[first];
        if (faces_.empty()) {
            data_.fetch_faces(context_.geometry, context_.materials, hits, lane_bits(on_surface));
        } else {
            fetch_face_records(faces_, context_.materials, hit.face, on_surface, data_);
        }
        if (has_attributes_) {
            data_.fetch_attributes(context_.geometry, hits, lane_bits(on_surface));
        }
        refine_large_faces(context_.geometry, context_.large_face_size, &paths.rays[first], hits, on_surface,
                           data_);
        if (context_.materials.any_mix()) {
            choose_in_mixes(paths, first, hit, on_surface);
        }
        return {context_.materials, data_, hit.barycentrics};
    }

private:
    /// A pixel's samples are stratified between the two sides of each mix.
    HWY_NOINLINE void choose_in_mixes(const PathQueue& paths, std::size_t first, const Intersection& hit,
                                      Mask on_surface) {
        Mask moved = on_surface;
        for (std::uint32_t step = 0; step < max_mixed_materials && any(moved); ++step) {
            const HitMaterials materials(context_.materials, data_, hit.barycentrics);
            const Mask mixes = moved & (materials.factor<&Material::mix>() > 0);
            const Path path = load_path(paths, first);
            const Float u = path.sampler.branch(Branch::mix)
                                .point(Decision::pixel, path.depth * max_mixed_materials + step)
                                .x;
            moved = mixes & (u < materials.value<&Material::mix>(mixes));
            for (std::uint32_t bits = lane_bits(moved); bits != 0; bits &= bits - 1) {
                const int lane = std::countr_zero(bits);
                data_.material[lane] = context_.materials[data_.material[lane]].mixed_material;
                data_.records[lane] = &context_.materials.records()[data_.material[lane]];
            }
            if (has_attributes_ && any(moved)) {
                data_.fetch_attributes(context_.geometry, &paths.hits[first], lane_bits(on_surface));
            }
        }
    }

    HitData data_;
    const RenderContext& context_;
    std::span<const FaceRecord> faces_;
    bool has_attributes_;
};

/// The ends of a vector of rays, on surfaces or in media.
struct Landing {
    RAYKILN_WIDE Landing(HitReader& reader, const PathQueue& queue, std::size_t place, Mask active)
        : paths(queue),
          first(place),
          wo(-load_quad(&paths.rays[first], offsetof(accel::Ray, direction)).xyz),
          hit(load_intersections(&paths.hits[first])),
          on_surface(active & hit.found),
          data(reader.data()),
          materials(reader.read(paths, first, hit, on_surface)) {}

    const PathQueue& paths;
    std::size_t first;
    Vec3 wo;
    Intersection hit;
    Mask on_surface;
    const HitData& data;
    HitMaterials materials;
};

/// The middle of a coat's highlight, where the half vector is near the normal. It is the same from both ends,
/// so paths and photons agree on it.
struct Highlight {
    Vec3 normal{0, 0, 1};
    /// Of the greatest angle between the two. It is 0 for a coat that is not sharp.
    Float squared_sine = 0;

    RAYKILN_WIDE static Highlight of(Mask has_coat, const Vec3& normal, Float roughness) {
        const Float alpha = square(roughness);
        const Mask is_sharp = has_coat & (alpha >= min_alpha) & (roughness <= sharp_mirror_roughness);
        return {normal, select(is_sharp, square(highlight_radius * alpha), 0)};
    }

    RAYKILN_WIDE Mask holds(const Vec3& half) const {
        const Vec3 aside = cross(half, normal);
        return dot(aside, aside) < squared_sine * dot(half, half);
    }
};

/// A BSDF in each lane on a surface, and a phase function in each of the others.
struct Scattering {
    /// In a medium it has no clearance, and both normals are `wo`.
    Surface surface;
    Vec3 wo;
    Lambert matte;
    Mask in_medium;
    HenyeyGreenstein phase;
    /// The lanes that take light from behind too.
    Mask transmits = in_medium;
    /// Those that have a lobe which is not perfectly smooth.
    Mask spreads = first_lanes(lanes);
    /// See `sharp_mirror_roughness`.
    Mask is_glass = first_lanes(0);
    Mask is_sharp_mirror = first_lanes(0);
    Highlight coat{};
    Highlight clearcoat{};
    /// Null if all the surfaces are matte.
    const LayeredMaterial* material = nullptr;
    const LayeredBsdf* layered = nullptr;

    RAYKILN_WIDE BsdfValue evaluate(const Vec3& wi, Mask at_terminator = first_lanes(0)) const {
        const BsdfValue value =
            layered != nullptr ? layered->evaluate(wi, at_terminator) : matte.evaluate(wi, at_terminator);
        if (!any(in_medium)) {
            return value;
        }
        const Float density = phase.evaluate(wi);
        return {select(in_medium, all_three(density), value.value), select(in_medium, density, value.pdf)};
    }

    RAYKILN_WIDE Mask takes_matte(Float u_lobe) const {
        return layered != nullptr ? ~in_medium & layered->takes_matte(u_lobe) : ~in_medium;
    }

    RAYKILN_WIDE GlossLobe gloss() const { return layered != nullptr ? layered->gloss() : GlossLobe{}; }

    RAYKILN_WIDE BsdfSample sample(const Vec2& u, Float u_lobe) const {
        const BsdfSample next = layered != nullptr ? layered->sample(u, u_lobe) : matte.sample(u, u_lobe);
        if (!any(in_medium)) {
            return next;
        }
        const Vec3 wi = phase.sample(u);
        return {select(in_medium, wi, next.direction), select(in_medium, all_three(1), next.weight),
                select(in_medium, phase.evaluate(wi), next.pdf), select(in_medium, 1, next.eta)};
    }

    /// Toward a direction, which a perfectly smooth lobe chose in the lanes of `is_perfect`.
    RAYKILN_WIDE Turn turn_toward(const Vec3& wi, Mask is_perfect = first_lanes(0)) const {
        const Mask goes_through = transmits & ~in_medium & (dot(wi, surface.normals.geometric) < 0);
        const Mask mirrors = layered != nullptr
                                 ? is_sharp_mirror | coat.holds(wi + wo) | clearcoat.holds(wi + wo)
                                 : first_lanes(0);
        return {is_perfect, is_perfect | (goes_through & is_glass) | (~goes_through & mirrors), is_glass,
                goes_through};
    }

    RAYKILN_WIDE void add_layers(const LayeredMaterial& layers, const LayeredBsdf& bsdf) {
        const Mask has_matte = layers.matte_share() * max_component(layers.base_color) > 0;
        const Mask has_rough_coat =
            (layers.clearcoat > 0) & (square(layers.clearcoat_roughness) >= min_alpha);
        transmits = transmits | layers.transmits();
        const Float roughness = layers.widest_roughness();
        spreads = ~layers.layered | has_matte | has_rough_coat | (square(roughness) >= min_alpha);
        if (layers.rare) {
            spreads =
                spreads | is_not_black(layers.rare->sheen_color) | (layers.rare->diffuse_transmission > 0);
        }
        is_glass = layers.layered & (layers.glass_share() > 0);
        is_sharp_mirror = layers.layered & (layers.matte_share() <= sharp_mirror_matte) &
                          (is_glass | (roughness <= sharp_mirror_roughness));
        const Mask is_opaque = layers.layered & ~is_glass;
        coat = Highlight::of(is_opaque & (layers.specular + layers.metallic > 0), surface.normals.shading,
                             roughness);
        clearcoat = Highlight::of(is_opaque & (layers.clearcoat > 0), layers.clearcoat_normal,
                                  layers.clearcoat_roughness);
        material = &layers;
        layered = &bsdf;
    }
};

/// Calls `use` with the scattering in the lanes of `wanted`, which are on lit surfaces or in media. `channel`
/// is as for `HitMaterials::layers`.
template <class Use>
RAYKILN_WIDE void with_scattering(const RenderContext& context, const Landing& landing,
                                  const PathState& state, const Color& base_color, Mask wanted, Float channel,
                                  const Use& use) {
    const Mask on_surface = wanted & landing.on_surface;
    const Mask in_medium = wanted & ~on_surface;
    const Surface unmapped = make_surface(landing.data, landing.hit, landing.wo, state.clearance());
    Surface surface = unmapped;
    surface.normals.shading = landing.materials.shading_normal(on_surface, unmapped);
    if (any(in_medium)) {
        const Vec3 origin = load_quad(&landing.paths.rays[landing.first], offsetof(accel::Ray, origin)).xyz;
        surface = {select(in_medium, mul_add(landing.wo, -landing.hit.distance, origin), surface.position),
                   {select(in_medium, landing.wo, surface.normals.geometric),
                    select(in_medium, landing.wo, surface.normals.shading)},
                   surface.front,
                   select(in_medium, 0, surface.clearance)};
    }
    Scattering scattering{
        surface, landing.wo, {base_color, surface.normals}, in_medium, {landing.wo, state.anisotropy()}};
    const Mask layered = on_surface & landing.materials.have(Trait::layered);
    if (!any(layered)) {
        use(scattering);
        return;
    }
    const LayeredMaterial layers = landing.materials.layers(
        layered, base_color, unmapped, load(&landing.paths.pass_through_chance[landing.first]),
        state.outside_ior(), channel);
    const LayeredBsdf bsdf(layers, surface.normals, landing.wo, context.materials.albedo());
    scattering.add_layers(layers, bsdf);
    use(scattering);
}

/// Calls `use(landing, state, scattering, wanted)` for each vector of a queue that has been cast. The wanted
/// lanes are those on lit surfaces or in media, and there may be none.
template <class Use>
RAYKILN_WIDE void for_each_vertex(const RenderContext& context, const PathQueue& paths, const Use& use) {
    HitReader reader(context);
    for (std::size_t i = 0; i < paths.size; i += lanes) {
        const Mask active = first_lanes(paths.size - i);
        const Landing landing(reader, paths, i, active);
        const PathState state(context, paths, i, landing.hit.distance);
        const Mask wanted = (landing.on_surface & ~landing.materials.have(Trait::unlit)) |
                            (active & state.has(Arrival::in_medium));
        with_scattering(context, landing, state, landing.materials.base_color(landing.on_surface), wanted, 0,
                        [&](const Scattering& scattering)
                            HWY_ATTR { use(landing, state, scattering, wanted); });
    }
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
