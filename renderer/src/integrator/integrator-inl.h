// One bounce of many paths: path tracing with light sampling and Russian roulette.

#if defined(RAYKILN_RENDERER_INTEGRATOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_INTEGRATOR_INL_H
#undef RAYKILN_RENDERER_INTEGRATOR_INL_H
#else
#define RAYKILN_RENDERER_INTEGRATOR_INL_H
#endif

#include <algorithm>
#include <span>

#include "integrator/roulette-inl.h"
#include "lights/distant_lights-inl.h"
#include "lights/local_lights-inl.h"
#include "materials/material-inl.h"
#include "render_context.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// A vector of paths where they meet surfaces.
struct Vertex {
    Path path;
    Surface surface;
    Vec2 barycentrics;
    /// The lanes that go on.
    Mask scatters;
    /// The lanes that take light from behind too.
    Mask transmits;
    /// The medium of a ray that goes through.
    UInt medium_beyond;
};

/// One vector's hits from `first`, or as many as there are before `end`.
RAYKILN_WIDE std::span<const accel::Hit> hits_between(const PathQueue& paths, std::size_t first,
                                                      std::size_t end) {
    first = std::min(first, end);
    return {&paths.hits[first], std::min(lanes, end - first)};
}

/// Shades a queue vector by vector. No lane's result depends on another's: where a step is skipped because
/// no lane needs it, taking it would have changed nothing.
class Shader {
public:
    Shader(const RenderContext& context, Queues& queues)
        : context_(context),
          queues_(queues),
          max_depth_(context.settings.max_depth.value_or(std::numeric_limits<std::uint32_t>::max())),
          faces_(context.geometry.faces()),
          has_attributes_(faces_.empty() || context.materials.any_have(Trait::textured) ||
                          !context.geometry.instances()[0].mesh->normals.empty() ||
                          !context.geometry.instances()[0].mesh->colors.empty()) {}

    /// Starts to load what the vectors after the one at `first` will read.
    RAYKILN_WIDE void prefetch(std::size_t first, std::size_t end) const {
        const std::span<const accel::Hit> far = hits_between(queues_.paths, first + 2 * max_lanes, end);
        if (!faces_.empty()) {
            for (const accel::Hit& hit : far) {
                __builtin_prefetch(&faces_[std::min<std::size_t>(hit.face, faces_.size() - 1)]);
            }
        }
        if (has_attributes_) {
            prefetch_faces(context_.geometry, far);
            prefetch_vertices(context_.geometry, hits_between(queues_.paths, first + max_lanes, end));
        }
    }

    RAYKILN_WIDE void shade(std::size_t first, Mask active) {
        const PathQueue& paths = queues_.paths;
        Path path = load_path(paths, first);
        const Vec3 wo = -load_quad(&paths.rays[first], offsetof(accel::Ray, direction)).xyz;
        const Intersection hit = load_intersections(&paths.hits[first]);
        const Mask on_surface = active & hit.found;

        fetch(&paths.hits[first], hit.face, on_surface);
        refine_large_faces(context_.geometry, context_.large_face_size, &paths.rays[first],
                           &paths.hits[first], on_surface, data_);
        const HitMaterials materials(context_.materials, data_, hit.barycentrics);
        const Mask front = dot(wo, hit.front_normal) > 0;
        if (context_.materials.any_absorbing()) {
            const Float distance = select(on_surface, hit.distance, 0);  // A miss's would give 0 * infinity.
            const Color left =
                solid_transmittance(context_.materials, materials, front, path.medium, distance);
            path.throughput = select(on_surface, path.throughput * left, path.throughput);
        }
        collect_light(first, path, hit, wo, materials.emission(on_surface, front), active);
        const Color base_color = materials.base_color(on_surface);
        const Mask unlit = on_surface & materials.have(Trait::unlit);
        if (any(unlit)) {
            append(queues_.unlit_emission, Packer(unlit),
                   clamped(context_.settings, path.throughput * materials.unlit_color(unlit, base_color),
                           path.depth),
                   path.slot);
        }

        const Mask scatters = on_surface & ~unlit & (path.depth < max_depth_);
        if (!any(scatters)) {
            return;
        }
        const Surface unmapped = make_surface(data_, hit, wo);
        Vertex vertex{path, unmapped, hit.barycentrics, scatters, first_lanes(0), path.medium};
        vertex.surface.normals.shading = materials.shading_normal(scatters, unmapped);
        const Mask layered = scatters & materials.have(Trait::layered);
        if (!any(layered)) {
            scatter(vertex, Lambert{base_color, vertex.surface.normals});
            return;
        }
        const LayeredMaterial layers =
            materials.layers(layered, base_color, unmapped, load(&paths.pass_through_chance[first]));
        vertex.transmits = (layers.transmission > 0) & ~(layers.pass_through_chance > 0);
        vertex.medium_beyond =
            select(layers.thin, path.medium, select(front, load(data_.material.data()), no_medium));
        scatter(vertex, LayeredBsdf(layers, vertex.surface.normals, wo, context_.materials.albedo()));
    }

private:
    RAYKILN_WIDE void fetch(const accel::Hit* hits, UInt face, Mask on_surface) {
        if (faces_.empty()) {
            data_.fetch_faces(context_.geometry, context_.materials, hits, lane_bits(on_surface));
        } else {
            fetch_face_records(faces_, context_.materials, face, on_surface, data_);
        }
        if (has_attributes_) {
            data_.fetch_attributes(context_.geometry, hits, lane_bits(on_surface));
        }
    }

    /// Queues the light of the emitters that the rays hit, or else of the sky and the suns.
    RAYKILN_WIDE void collect_light(std::size_t first, const Path& path, const Intersection& hit,
                                    const Vec3& wo, const Color& emission, Mask active) {
        const Mask scattered = path.depth > 0U;
        const Mask escaped = active & ~hit.found & (context_.settings.transparent ? scattered : active);
        const Mask emits = active & hit.found & is_not_black(emission);
        if (!any(escaped | emits)) {
            return;
        }
        Color radiance = distant_radiance(context_.distant_lights, -wo, path.pdf, scattered);
        if (any(emits)) {
            const Float weight = emission_weight(context_.local_lights, queues_.paths, first, emits);
            radiance = select(emits, emission * weight, radiance);
        }
        append(queues_.emission, Packer((escaped | emits) & is_not_black(radiance)),
               clamped(context_.settings, path.throughput * radiance, path.depth), path.slot);
    }

    /// Suns and local lights each get a shadow ray. Which of them reaches a point is what no estimate of
    /// their power can tell, as in a lamplit room on a sunny day.
    template <class Bsdf>
    RAYKILN_WIDE void scatter(const Vertex& vertex, const Bsdf& bsdf) {
        const Path& path = vertex.path;
        if (context_.distant_lights.are_sampled()) {
            const Vec2 u = path.sampler.point(Decision::sun, path.depth);
            LightSample light =
                sample_distant_lights(context_.distant_lights, vertex.surface, vertex.transmits, u);
            if (context_.sun_shadow_map != nullptr) {
                light.weight = light.weight * sun_shadow_roulette(*context_.sun_shadow_map,
                                                                  vertex.surface.position, path.depth, u);
            }
            connect(vertex, bsdf, light, queues_.to_distant);
        }
        if (context_.local_lights.are_sampled()) {
            const FixedPoint2 u = path.sampler.fixed_point(Decision::local_light, path.depth);
            connect(vertex, bsdf,
                    sample_local_lights(context_, vertex.surface, vertex.scatters, vertex.transmits, u),
                    queues_.to_local);
        }
        extend(vertex, bsdf);
    }

    /// Light that the shading normal faces but the triangle does not is taken from the curved surface of the
    /// mesh, as its facets would otherwise show at the edge of the shadow. The BSDF samples no such
    /// direction.
    template <class Bsdf>
    RAYKILN_WIDE void connect(const Vertex& vertex, const Bsdf& bsdf, const LightSample& light,
                              ShadowQueue& queue) const {
        const Surface& surface = vertex.surface;
        const Mask shines = vertex.scatters & is_not_black(light.weight);
        Mask at_terminator = shines & ~vertex.transmits &
                             (dot(light.direction, surface.normals.geometric) <= 0) &
                             (dot(light.direction, surface.normals.shading) > 0);
        Vec3 step = all_three(0);
        if (any(at_terminator)) {
            step = terminator_offset(data_, vertex.barycentrics, surface.position, surface.normals.geometric);
            at_terminator = at_terminator & (dot(step, surface.normals.geometric) > surface.clearance);
        }
        const BsdfValue response = bsdf.evaluate(light.direction, at_terminator);
        const Float weight = select(at_terminator, 1, mis_weight(light.pdf, response.pdf));
        const Color radiance = vertex.path.throughput * response.value * light.weight * weight;
        const Mask useful = shines & (response.pdf > 0) & is_not_black(radiance);
        Segment ray = light.shadow_ray;
        if (any(useful & at_terminator)) {
            const Vec3 foot = surface.origin_toward(surface.normals.geometric);
            append_offset_rays(queue, useful, useful & at_terminator, {foot, step, 1});
            ray = restarted(ray, at_terminator, foot + step);
        }
        append(queue, useful, clamped(context_.settings, radiance, vertex.path.depth + 1U), vertex.path.slot,
               ray, weight);
    }

    template <class Bsdf>
    RAYKILN_WIDE void extend(const Vertex& vertex, const Bsdf& bsdf) {
        const Path& path = vertex.path;
        const auto [u_roulette, u_lobe] = path.sampler.point(Decision::lobe_and_roulette, path.depth);
        const BsdfSample next = bsdf.sample(path.sampler.point(Decision::direction, path.depth), u_lobe);
        const Color throughput = path.throughput * next.weight;
        const Float importance = next_importance(path, next);
        const Float survival = survival_chance(throughput, importance, path.depth);
        const UInt medium = select(dot(next.direction, vertex.surface.normals.geometric) < 0,
                                   vertex.medium_beyond, path.medium);
        const Mask survives = vertex.scatters & (u_roulette < survival);
        if (context_.local_lights.samples_emitters()) {
            remember_receivers(queues_.paths, survives, receiver_at(vertex.surface, vertex.transmits));
        }
        append(
            queues_.paths, survives,
            {throughput / survival, next.pdf, importance, path.depth + 1U, path.sampler, path.slot, medium},
            {vertex.surface.origin_toward(next.direction), next.direction, infinity});
    }

    HitData data_;
    const RenderContext& context_;
    Queues& queues_;
    std::uint32_t max_depth_;
    std::span<const FaceRecord> faces_;
    bool has_attributes_;
};

inline void shade_paths(const RenderContext& context, Queues& queues, std::size_t first) {
    // Survivors are written back behind the vector that is being read.
    const std::size_t end = queues.paths.size;
    queues.paths.size = first;
    Shader shader(context, queues);
    for (std::size_t i = first; i < end; i += lanes) {
        if (context.geometry.outgrows_cache()) {
            shader.prefetch(i, end);
        }
        shader.shade(i, first_lanes(end - i));
    }
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
