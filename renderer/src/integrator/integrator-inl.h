// One bounce of many paths: path tracing with light sampling and Russian roulette.

#if defined(RAYKILN_RENDERER_INTEGRATOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_INTEGRATOR_INL_H
#undef RAYKILN_RENDERER_INTEGRATOR_INL_H
#else
#define RAYKILN_RENDERER_INTEGRATOR_INL_H
#endif

#include <optional>
#include <type_traits>

#include "caustics/gather-inl.h"
#include "integrator/roulette-inl.h"
#include "integrator/shadow_catcher-inl.h"
#include "integrator/vertex-inl.h"
#include "integrator/vertex_numbers-inl.h"
#include "lights/distant_lights-inl.h"
#include "lights/local_lights-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// A vector of paths where they scatter. `Scatterer` is a BSDF, or with a `PathState` a `Scattering`.
template <class Scatterer>
struct Vertex {
    static constexpr bool has_state = std::is_same_v<Scatterer, Scattering>;

    const Path& path;
    const Landing& landing;
    const Surface& surface;
    const Scatterer& bsdf;
    /// The lanes that sample lights, and those that go on.
    Mask is_lit;
    Mask scatters;
    /// The lanes that take light from behind too.
    Mask transmits;
    const PathState* state = nullptr;
};

/// Shades a queue vector by vector. No lane's result depends on another's: where a step is skipped because
/// no lane needs it, taking it would have changed nothing.
class Shader {
public:
    Shader(const RenderContext& context, PathQueue& paths, LightQueues& lights)
        : reader_(context),
          context_(context),
          paths_(paths),
          lights_(lights),
          max_depth_(context.settings.max_depth.value_or(std::numeric_limits<std::uint32_t>::max())) {}

    RAYKILN_WIDE void prefetch(std::size_t first, std::size_t end) const {
        reader_.prefetch(paths_, first, end);
    }

    /// For scenes whose paths have no state.
    RAYKILN_WIDE void shade(std::size_t first, Mask active) {
        const Path path = load_path(paths_, first);
        if (!paths_.hits[first] && !any(active & load_intersections(&paths_.hits[first]).found)) {
            return shade_misses(path, first, active);
        }
        const Landing landing(reader_, paths_, first, active);
        const Mask escaped = active & ~landing.hit.found;
        const Mask on_background = show_background(escaped & (path.depth < 1U), path, first, 1);
        const auto whole = [](const auto& /*light*/) HWY_ATTR { return Float(1); };
        collect_light(path, landing, escaped & ~on_background, whole, whole);

        const Color base_color = landing.materials.base_color(landing.on_surface);
        const Mask scatters = collect_unlit(path, landing, base_color) & (path.depth < max_depth_);
        if (!any(scatters)) {
            return;
        }
        const Surface unmapped = make_surface(landing.data, landing.hit, landing.wo);
        Surface surface = unmapped;
        surface.normals.shading = landing.materials.shading_normal(scatters, unmapped);
        const Mask layered = scatters & landing.materials.have(Trait::layered);
        if (!any(layered)) {
            const Lambert bsdf{base_color, surface.normals};
            scatter(Vertex<Lambert>{path, landing, surface, bsdf, scatters, scatters, first_lanes(0)});
            return;
        }
        const LayeredMaterial layers = landing.materials.layers(layered, base_color, unmapped,
                                                                load(&paths_.pass_through_chance[first]), 1);
        const LayeredBsdf bsdf(layers, surface.normals, landing.wo, context_.materials.albedo());
        scatter(Vertex<LayeredBsdf>{path, landing, surface, bsdf, scatters, scatters, layers.transmits()});
    }

    HWY_NOINLINE void shade_with_state(std::size_t first, Mask active) {
        Path path = load_path(paths_, first);
        const Landing landing(reader_, paths_, first, active);
        const PathState state(context_, paths_, first, landing.hit.distance);
        const Mask in_medium = active & state.has(Arrival::in_medium);
        const Mask escaped = active & ~landing.hit.found & ~in_medium;
        const Mask on_background = show_background(escaped & state.sees_background(-landing.wo), path, first,
                                                   context_.background_scale);
        const Mask is_relayed = state.has(History::is_relayed);
        collect_light(
            path, landing, escaped & ~on_background,
            [&](Float solid_angle) HWY_ATTR { return state.own_share(is_relayed, solid_angle); },
            [&](Mask emits) HWY_ATTR {
                const Mask shares = first_lanes(context_.caustics ? lanes : 0) & emits & is_relayed;
                return state.own_share(shares, lamp_areas_at(first, shares) / square(state.length()));
            });

        const Color base_color = landing.materials.base_color(landing.on_surface);
        const Mask scatters =
            (collect_unlit(path, landing, base_color) | in_medium) & (path.depth < max_depth_);
        if (any(scatters)) {
            const Mask disperses = scatters & landing.on_surface & landing.materials.have(Trait::dispersive);
            const Float channel = any(disperses) ? keep_one_channel(path, disperses) : Float(0);
            with_scattering(context_, landing, state, base_color, scatters, channel,
                            [&](const Scattering& bsdf) HWY_ATTR {
                                scatter_with_state(
                                    {path, landing, bsdf.surface, bsdf,
                                     scatters & bsdf.spreads & ~state.has(Arrival::skips_lights),
                                     scatters & ~state.has(Arrival::is_beam_point), bsdf.transmits, &state});
                            });
        }
    }

private:
    /// Chooses by the throughput, so that a path which has only one channel left keeps it. Returns -1, 0 or 1
    /// for red, green or blue, and 0 in the other lanes.
    HWY_NOINLINE static Float keep_one_channel(Path& path, Mask wanted) {
        const Color all = path.throughput;
        const Float place =
            path.sampler.branch(Branch::dispersion).point(Decision::pixel, path.depth).x * sum(all);
        const Mask is_red = place < all.x;
        const Mask is_blue = ~is_red & (place >= all.x + all.y) & (all.z > 0);
        const Color kept{select(is_red, sum(all), 0), select(is_red | is_blue, 0, sum(all)),
                         select(is_blue, sum(all), 0)};
        path.throughput = select(wanted, kept, all);
        return select(wanted & is_red, -1, select(wanted & is_blue, Float(1), 0));
    }

    /// Most of a product shot is background, which needs no materials.
    HWY_NOINLINE void shade_misses(const Path& path, std::size_t first, Mask active) {
        const Mask escaped = active & ~show_background(active & (path.depth < 1U), path, first, 1);
        if (any(escaped)) {
            const Vec3 direction = load_quad(&paths_.rays[first], offsetof(accel::Ray, direction)).xyz;
            const Color radiance = distant_radiance(context_.distant_lights, direction, path.pdf,
                                                    load(&paths_.environment_ratio[first]), path.depth > 0U,
                                                    [](Float /*solid_angle*/) HWY_ATTR { return Float(1); });
            append(lights_.emission, Packer(escaped & is_not_black(radiance)),
                   clamped(context_.settings, path.throughput * radiance, path.depth), path.slot);
        }
    }

    /// Returns the lanes that see no sky, because the background takes its place.
    RAYKILN_WIDE Mask show_background(Mask seen, const Path& path, std::size_t first, float scale) {
        if (const std::optional<Footprint>& catcher = context_.settings.shadow_catcher;
            catcher && any(seen)) {
            sample_catcher_lights(context_, *catcher, path, &paths_.rays[first], seen, *lights_.catcher);
        }
        if (!has_coverage_ || !any(seen)) {
            return first_lanes(0);
        }
        append(lights_.background, Packer(seen), path.throughput * scale, path.slot);
        return seen;
    }

    /// Queues the light of the emitters that the rays hit, or else of the sky and the suns. The two functions
    /// give the share of it that is not left to the caustics.
    template <class DistantShare, class LocalShare>
    RAYKILN_WIDE void collect_light(const Path& path, const Landing& landing, Mask escaped,
                                    const DistantShare& distant_share, const LocalShare& local_share) {
        const Color emission =
            landing.materials.emission(landing.on_surface, dot(landing.wo, landing.hit.front_normal));
        const Mask emits = landing.on_surface & is_not_black(emission);
        if (!any(escaped | emits)) {
            return;
        }
        Color radiance =
            distant_radiance(context_.distant_lights, -landing.wo, path.pdf,
                             load(&paths_.environment_ratio[landing.first]), path.depth > 0U, distant_share);
        if (any(emits)) {
            const Float weight =
                emission_weight(context_.local_lights, paths_, landing.first, emits) * local_share(emits);
            radiance = select(emits, emission * weight, radiance);
        }
        append(lights_.emission, Packer((escaped | emits) & is_not_black(radiance)),
               clamped(context_.settings, path.throughput * radiance, path.depth), path.slot);
    }

    /// Returns the lanes on other surfaces.
    RAYKILN_WIDE Mask collect_unlit(const Path& path, const Landing& landing, const Color& base_color) {
        const Mask unlit = landing.on_surface & landing.materials.have(Trait::unlit);
        if (any(unlit)) {
            append(lights_.unlit_emission, Packer(unlit),
                   clamped(context_.settings,
                           path.throughput * landing.materials.unlit_color(unlit, base_color), path.depth),
                   path.slot);
        }
        return landing.on_surface & ~unlit;
    }

    /// Of the emitters that the paths from `first` on have hit. It is infinite for one that is not sampled.
    RAYKILN_WIDE Float lamp_areas_at(std::size_t first, Mask wanted) const {
        PerLane<float> areas;
        areas.fill(infinity);
        const LocalLights& lights = context_.local_lights;
        for (std::uint32_t bits = lights.samples_emitters() ? lane_bits(wanted) : 0; bits != 0;
             bits &= bits - 1) {
            const int lane = std::countr_zero(bits);
            if (const std::uint32_t light = lights.light_at(paths_.hits[first + lane]); light != no_light) {
                areas[lane] = context_.lamp_area(light);
            }
        }
        return load(areas.data());
    }

    HWY_NOINLINE void scatter_with_state(const Vertex<Scattering>& vertex) {
        if (context_.caustics) {
            gather_caustics(context_, vertex.path, *vertex.state, vertex.bsdf, vertex.is_lit, lights_);
        }
        scatter(vertex);
    }

    /// Suns and local lights each get a shadow ray. Which of them reaches a point is what no estimate of
    /// their power can tell, as in a lamplit room on a sunny day.
    template <class Scatterer>
    HWY_NOINLINE void scatter(const Vertex<Scatterer>& vertex) {
        const Path& path = vertex.path;
        const Surface& surface = vertex.surface;
        std::optional<VertexGuide> guide;
        if (lights_.guiding.guide != nullptr) {
            guide.emplace(lights_.guiding, path, surface, vertex.scatters & vertex.landing.on_surface);
        }
        const bool is_lit = !vertex.has_state || any(vertex.is_lit);
        VertexNumbers numbers(path, is_lit && context_.distant_lights.are_sampled(),
                              is_lit && context_.local_lights.are_sampled());
        if (guide) {
            numbers.steer(*guide, vertex.bsdf, vertex.is_lit);
        }
        const DistantSampler distant(context_.distant_lights, surface, vertex.transmits, vertex.bsdf.gloss());
        if (numbers.samples_distant) {
            auto [u, weight] = numbers.distant_light;
            LightSample light = distant.sample(u);
            if (context_.sun_shadow_map != nullptr) {
                weight =
                    weight * sun_shadow_roulette(*context_.sun_shadow_map, surface.position, path.depth, u);
            }
            light.weight = light.weight * weight;
            connect<true>(vertex, light, lights_.to_distant);
        }
        if (numbers.samples_local) {
            LightSample light =
                sample_local_lights(context_, surface, vertex.is_lit, vertex.transmits, numbers.local_light);
            light.weight = light.weight * numbers.local_weight;
            connect<false>(vertex, light, lights_.to_local);
        }
        if (!vertex.has_state || any(vertex.scatters)) {
            extend(vertex, numbers, guide, distant);
        }
    }

    /// Light that the shading normal faces but the triangle does not is taken from the curved surface of the
    /// mesh, as its facets would otherwise show at the edge of the shadow. The BSDF samples no such
    /// direction.
    template <bool is_distant, class Scatterer>
    RAYKILN_WIDE void connect(const Vertex<Scatterer>& vertex, const LightSample& light,
                              ShadowQueue& queue) const {
        const Surface& surface = vertex.surface;
        const Mask shines = vertex.is_lit & is_not_black(light.weight);
        Mask at_terminator = shines & ~vertex.transmits &
                             (dot(light.direction, surface.normals.geometric) <= 0) &
                             (dot(light.direction, surface.normals.shading) > 0);
        Vec3 step = all_three(0);
        if (any(at_terminator)) {
            step = terminator_offset(vertex.landing.data, vertex.landing.hit.barycentrics, surface.position,
                                     surface.normals.geometric);
            at_terminator = at_terminator & (dot(step, surface.normals.geometric) > surface.clearance);
        }
        const BsdfValue response = vertex.bsdf.evaluate(light.direction, at_terminator);
        const Float weight = select(at_terminator, 1, mis_weight(light.pdf, response.pdf));
        Color radiance = vertex.path.throughput * response.value * light.weight * weight;
        Mask useful = shines & (response.pdf > 0) & is_not_black(radiance);
        if constexpr (Vertex<Scatterer>::has_state) {
            aim<is_distant>(vertex, light, at_terminator, radiance, useful, queue);
        }
        Segment ray = light.shadow_ray;
        if (any(useful & at_terminator)) {
            const Vec3 foot = surface.origin_toward(surface.normals.geometric);
            append_offset_rays(queue, useful, useful & at_terminator, {foot, step, 1});
            ray = restarted(ray, at_terminator, foot + step);
        }
        append(queue, useful, clamped(context_.settings, radiance, vertex.path.depth + 1U), vertex.path.slot,
               ray, weight);
    }

    /// Takes from a light sample what the caustics or the background stand for, and stores what its shadow
    /// ray needs among solids.
    template <bool is_distant>
    RAYKILN_WIDE void aim(const Vertex<Scattering>& vertex, const LightSample& light, Mask at_terminator,
                          Color& radiance, Mask& useful, ShadowQueue& queue) const {
        const PathState& state = *vertex.state;
        const Turn turn = vertex.bsdf.turn_toward(light.direction);
        const Mask is_relayed = state.keeps_receiver(turn);
        Float size = infinity;
        if (context_.caustics) {
            size = is_distant ? light.solid_angle
                              : gather(context_.local_lights.lamp_areas.data(), light.light) *
                                    context_.caustics->lamp_scale;
            const Float unfolded =
                is_distant ? Float(1) : state.length() + length(light.shadow_ray.direction);
            radiance = radiance * state.own_share(is_relayed, size / square(unfolded));
            useful = useful & is_not_black(radiance);
        }
        if constexpr (is_distant) {
            useful =
                useful &
                ~(first_lanes(has_coverage_ ? lanes : 0) & state.sees_background(light.direction, turn)) &
                (~state.has(Arrival::is_sealed) | (size < small_solid_angle));
        }
        const Packer pack(useful);
        const std::size_t place = queue.light.size;
        store_quad(pack, state.interior_after(turn.goes_through), &queue.interior[place], 0);
        if (context_.caustics) {
            const UInt path = lane_numbers() + static_cast<std::uint32_t>(vertex.landing.first);
            const UInt number = is_distant ? UInt(LightSize::distant) : light.light;
            store_quad(pack, {light.weight, as_float(path)}, &queue.aim[place], offsetof(Aim, weight));
            const Mask takes_no_walk = is_relayed | at_terminator | state.has_coarse_detail();
            store_quad(pack, {{select(takes_no_walk, infinity, size), as_float(number), 0}, 0},
                       &queue.aim[place], offsetof(Aim, light));
        }
    }

    template <class Scatterer>
    RAYKILN_WIDE void extend(const Vertex<Scatterer>& vertex, const VertexNumbers& numbers,
                             const std::optional<VertexGuide>& guide, const DistantSampler& distant) {
        const Path& path = vertex.path;
        const BsdfSample next = vertex.bsdf.sample(numbers.direction.u, numbers.lobe());
        Color throughput = path.throughput * next.weight;
        const Float importance = next_importance(path, next);
        const Mask is_walking = vertex.has_state ? vertex.state->has(Arrival::is_walking) : first_lanes(0);
        const Float survival = survival_chance(throughput, guide ? importance * guide->worth() : importance,
                                               path.depth, is_walking);
        if (guide) {
            guide->note_roulette(max_component(throughput) * importance, survival);
            throughput = throughput * numbers.direction.weight;
        }
        const Mask survives = vertex.scatters & (numbers.roulette() < survival);
        if (context_.local_lights.samples_emitters()) {
            remember_receivers(paths_, survives, receiver_at(vertex.surface, vertex.transmits));
        }
        if (context_.distant_lights.environment_share > 0) {
            store(Packer(survives)(distant.environment_ratio(next.direction)),
                  &paths_.environment_ratio[paths_.size]);
        }
        if constexpr (Vertex<Scatterer>::has_state) {
            vertex.state->store_next(
                paths_, survives, vertex.bsdf.turn_toward(next.direction, ~(next.pdf < infinity)), next.pdf);
        }
        append(paths_, survives,
               {throughput / survival, next.pdf, importance, path.depth + 1U, path.sampler, path.slot},
               {vertex.surface.origin_toward(next.direction), next.direction, infinity});
    }

    HitReader reader_;
    const RenderContext& context_;
    PathQueue& paths_;
    LightQueues& lights_;
    std::uint32_t max_depth_;
    bool has_coverage_ = context_.settings.has_coverage();
};

inline void shade_paths(const RenderContext& context, PathQueue& paths, std::size_t first,
                        LightQueues& lights) {
    // Survivors are written back behind the vector that is being read.
    const std::size_t end = paths.size;
    paths.size = first;
    const bool tracks_state = context.tracks_path_state();
    Shader shader(context, paths, lights);
    for (std::size_t i = first; i < end; i += lanes) {
        if (context.geometry.outgrows_cache()) {
            shader.prefetch(i, end);
        }
        if (tracks_state) {
            shader.shade_with_state(i, first_lanes(end - i));
        } else {
            shader.shade(i, first_lanes(end - i));
        }
    }
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
