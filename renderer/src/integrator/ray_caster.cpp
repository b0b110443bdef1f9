#include "integrator/ray_caster.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>

#include "geometry/contact.h"
#include "materials/visibility.h"
#include "sampling/scramble.h"

namespace raykiln {
namespace {

constexpr float endless = std::numeric_limits<float>::infinity();

/// Up to this depth a path's ray is a beam in a dense medium too, since the camera may see a lamp in it.
constexpr std::uint32_t dense_beam_depth = 1;

/// The most often that a path passes a glowing face without stopping for its light.
constexpr float most_passes_of_emitter = 0.5F;

/// A number in [0, 1) for a path and a face. A pixel's samples are stratified on each face.
float number_for(const PathQueue& paths, std::size_t i, const accel::Hit& hit) {
    return stratified_number(
        hash(hash(hash(paths.sampler_seed[i] + paths.depth[i]) + hit.instance) + hit.face),
        paths.reversed_index[i]);
}

std::uint32_t mask_of(RayKind kind) {
    if (kind == RayKind::photon) {
        return photon_mask;
    }
    return kind == RayKind::camera ? camera_ray_mask : scattered_ray_mask;
}

/// Adds a copy of a path, whose hit is yet to be placed on the beam.
void add_beam(const PathQueue& paths, std::size_t path, const Beam& beam, const Medium& medium,
              BeamQueue& beams) {
    PathQueue& points = beams.points;
    const std::size_t i = points.add_copies(paths, path, 1);
    points.hits[i] = {};
    points.throughput.set(i, beam.throughput);
    points.interior[i] = beam.interior;
    points.arrival[i] = {
        .beyond = beam.interior,
        .anisotropy = medium.anisotropy,
        .flags = Arrival::in_medium | Arrival::is_beam_point | (medium.is_sealed ? Arrival::is_sealed : 0U)};
    beams.media[i] = {medium.extinction(), beam.span.start, medium.scattering, beam.span.length()};
}

}  // namespace

void RayCaster::find_hits(PathQueue& paths, std::size_t first, RayKind kind, ContributionQueue& additive,
                          BeamQueue* beams) {
    const Cast cast{paths, kind, additive, beams};
    const std::span rays(&paths.rays[first], paths.size - first);
    const std::span hits(&paths.hits[first], rays.size());
    const bool tracks_state = context_.tracks_path_state();
    if (kind == RayKind::camera) {
        context_.restart_far_rays(rays);
        if (tracks_state) {
            start_camera_paths(paths, first);
        }
    } else if (context_.solids.any_scatter()) {
        stop_at_collisions(cast, first);
    }
    if (context_.geometry.has_masked_faces()) {
        set_masks(rays, mask_of(kind));
        std::fill_n(&paths.pass_through_chance[first], rays.size(), 0);
    }
    if (tracks_state) {
        std::fill_n(&has_arrived_[first], rays.size(), 0);
    }
    crossings_.trace(rays, hits, {.coherent = kind == RayKind::camera, .stops_at_solids = true},
                     [&](const RayCrossings& along) { return follow_path(cast, along, first + along.ray); });
    for (std::size_t path = first; tracks_state && path < paths.size; ++path) {
        if (has_arrived_[path] == 0) {
            const Interior& interior = paths.interior[path];
            paths.arrival[path] = {.beyond = interior, .outside_ior = context_.media.ior_in(interior)};
            if (context_.media.any_participate() && !context_.media.in(interior).is_clear()) {
                Walk walk = start_walk(cast, path);
                arrive(cast, walk, paths.arrival[path]);
            }
        }
    }
    if (kind != RayKind::camera && context_.materials.any_hidden_back()) {
        prefer_shown_sides(rays, hits);
    }
    if (context_.materials.any_sky()) {
        for (accel::Hit& hit : hits) {
            if (hit && context_.material_at(hit).shading == Shading::sky) {
                hit = {};
            }
        }
    }
}

void RayCaster::start_camera_paths(PathQueue& paths, std::size_t first) const {
    const std::span interiors(&paths.interior[first], paths.size - first);
    if (context_.camera_interior) {
        std::ranges::fill(interiors, *context_.camera_interior);
    } else {
        context_.solids.find_interiors(context_.geometry, {&paths.rays[first], interiors.size()}, interiors,
                                       context_.isa);
    }
    std::fill_n(&paths.history[first], interiors.size(),
                History{.footprint = context_.pixel_cone.width, .flags = History::is_through_glass});
}

/// In a dense medium most rays end long before any surface, so they are not traced beyond their collisions.
void RayCaster::stop_at_collisions(const Cast& cast, std::size_t first) {
    PathQueue& paths = cast.paths;
    for (std::size_t path = first; path < paths.size; ++path) {
        if (context_.media.in(paths.interior[path]).is_dense) {
            FreeFlight flight = start_flight(cast, path);
            flight.advance(endless, paths.interior[path], Rgb(1));
            if (const auto& collision = flight.collision(); collision && !collision->is_in_beam) {
                paths.rays[path].t_max = collision->distance * (1 + 0x1p-8F);
            }
        }
    }
}

FreeFlight RayCaster::start_flight(const Cast& cast, std::size_t path) const {
    const PathQueue& paths = cast.paths;
    const Beams in_media = paths.depth[path] <= dense_beam_depth ? Beams::in_all_media : Beams::in_thin_media;
    const std::uint32_t seed = hash(~paths.sampler_seed[path] + paths.depth[path]);
    return {context_.media,
            paths.rays[path],
            paths.throughput.at(path),
            cast.beams != nullptr ? in_media : Beams::none,
            stratified_number(seed, paths.reversed_index[path]),
            std::uint64_t{seed} << 32U | hash(seed + paths.reversed_index[path])};
}

RayCaster::Walk RayCaster::start_walk(const Cast& cast, std::size_t path) const {
    Walk walk{path, cast.paths.throughput.at(path), cast.paths.interior[path]};
    if (context_.media.any_participate()) {
        walk.flight.emplace(start_flight(cast, path));
    }
    return walk;
}

bool RayCaster::follow_path(const Cast& cast, const RayCrossings& along, std::size_t path) {
    Walk walk = start_walk(cast, path);
    Boundary boundary;
    std::size_t stop = Boundary::no_face;
    while (boundary.end < along.hits.size() && stop == Boundary::no_face) {
        boundary = find_boundary(context_, along, boundary.end, walk.interior);
        if (boundary.is_unfinished) {
            return false;
        }
        const bool is_there =
            along.crossings[boundary.first].coverage > 0 || boundary.beyond != walk.interior;
        if (walk.flight && is_there) {
            walk.flight->advance(along.hits[boundary.first].t, walk.interior, walk.throughput);
        }
        if (boundary.for_each_face([&](std::size_t i) {
                stop = i;
                return passes_face(cast, along.hits[i], along.crossings[i], i == boundary.refracting, walk);
            })) {
            stop = Boundary::no_face;
            walk.interior = boundary.beyond;
        }
    }
    const bool has_stopped = stop != Boundary::no_face;
    if (!has_stopped && !along.is_complete) {
        return false;
    }
    if (accel::Ray& ray = cast.paths.rays[path];
        !has_stopped && !*along.end && cast.kind != RayKind::camera && ray.t_max < endless) {
        // It was cut short for a medium that it may have left.
        ray.t_max = endless;
        return false;
    }
    if (has_stopped) {
        cast.paths.hits[path] = along.hits[stop];
    }
    arrive(cast, walk,
           {.beyond = boundary.beyond,
            .outside_ior = has_stopped && stop == boundary.refracting ? boundary.outside_ior
                                                                      : context_.media.ior_in(walk.interior),
            .clearance = has_stopped || boundary.is_covered ? boundary.clearance : 0});
    has_arrived_[path] = 1;
    return true;
}

/// A path passes each face or stops at it, by chance.
bool RayCaster::passes_face(const Cast& cast, const accel::Hit& hit, const Crossing& crossing, bool refracts,
                            Walk& walk) const {
    if (crossing.coverage == 0) {
        return true;
    }
    PathQueue& paths = cast.paths;
    const Material& material = context_.material_at(hit);
    if (material.alpha_mode == AlphaMode::add) {
        const Rgb reaching = walk.flight ? walk.throughput * walk.flight->transmittance() : walk.throughput;
        walk.added += reaching * ((crossing.emission + crossing.unlit_color) * crossing.coverage);
        return true;
    }
    const float chance = refracts ? 0 : crossing.pass_through_chance;
    const auto stops = [&](float weight) {
        walk.throughput *= weight;
        paths.pass_through_chance[walk.path] = chance;
        return false;
    };
    if (cast.kind == RayKind::photon &&
        (!material.visibility.shadow ||
         (has_no_back(material) &&
          to_vector(hit.normal).dot(to_vector(paths.rays[walk.path].direction)) < 0))) {
        // A shadow ray would not meet it, so the light goes on whole, and is reflected as well.
        walk.throughput *= 2;
        return number_for(paths, walk.path, hit) < 0.5F || stops(crossing.coverage);
    }
    const float number = crossing.coverage < 1 || chance > 0 ? number_for(paths, walk.path, hit) : 0;
    if (number >= crossing.coverage) {
        return true;
    }
    if (cast.kind == RayKind::scattered && !material.visibility.scattered) {
        walk.casts_shadow = std::isfinite(paths.pdf[walk.path]);
        return true;
    }
    const float taken = crossing.emission == Rgb(0) ? chance : std::min(chance, most_passes_of_emitter);
    if (number < crossing.coverage * taken) {
        walk.throughput *= crossing.tint * (chance / taken);
        return true;
    }
    return stops(1 / (1 - taken));
}

/// Takes the path the rest of the way to its hit, or to a collision before that.
void RayCaster::arrive(const Cast& cast, Walk& walk, Arrival arrival) const {
    PathQueue& paths = cast.paths;
    const std::size_t path = walk.path;
    if (walk.casts_shadow) {
        // So low a density leaves all the weight to light sampling, which has seen the shadow.
        paths.pdf[path] = std::numeric_limits<float>::min();
    }
    if (walk.added != Rgb(0)) {
        assert(cast.additive.size < cast.additive.items.size());
        cast.additive.items[cast.additive.size++] = {walk.added, paths.slot[path]};
    }
    if (walk.flight) {
        FreeFlight& flight = *walk.flight;
        flight.advance(std::min(paths.hits[path].t, paths.rays[path].t_max), walk.interior, walk.throughput);
        if (const std::optional<Beam> beam = flight.beam()) {
            add_beam(paths, path, *beam, context_.media.in(beam->interior), *cast.beams);
        }
        if (const std::optional<Collision>& collision = flight.collision()) {
            const Medium& medium = context_.media.in(collision->interior);
            paths.hits[path] = {.t = collision->distance};
            walk.throughput = collision->throughput;
            walk.interior = collision->interior;
            arrival = {.beyond = walk.interior,
                       .anisotropy = medium.anisotropy,
                       .flags = Arrival::in_medium | (collision->is_in_beam ? Arrival::skips_lights : 0U) |
                                (medium.is_sealed ? Arrival::is_sealed : 0U)};
        } else {
            walk.throughput *= flight.passing_weight();
        }
        arrival.flags |= context_.media.in(walk.interior).scatters() ? Arrival::is_walking : 0U;
    }
    paths.throughput.set(path, walk.throughput);
    paths.interior[path] = walk.interior;
    paths.arrival[path] = arrival;
}

/// A wall is often two one-sided faces, back to back. A ray that has hit the back of one takes the other.
void RayCaster::prefer_shown_sides(std::span<const accel::Ray> rays, std::span<accel::Hit> hits) {
    twin_rays_.clear();
    twin_places_.clear();
    for (std::size_t i = 0; i < rays.size(); ++i) {
        if (to_vector(hits[i].normal).dot(to_vector(rays[i].direction)) > 0 &&
            !context_.material_at(hits[i]).visibility.back) {
            constexpr float t_error = 0x1p-8F;
            twin_rays_.push_back({rays[i].origin, hits[i].t * (1 - t_error), rays[i].direction,
                                  hits[i].t * (1 + t_error), shown_side_mask});
            twin_places_.push_back(i);
        }
    }
    twin_hits_.resize(twin_rays_.size());
    context_.geometry.bvh().intersect(
        twin_rays_, twin_hits_,
        {.filter = [](std::size_t, const accel::Hit&) { return false; }, .isa = context_.isa});
    for (std::size_t i = 0; i < twin_rays_.size(); ++i) {
        accel::Hit& hit = hits[twin_places_[i]];
        if (twin_hits_[i] && contact_clearance(context_.geometry, twin_rays_[i], hit, twin_hits_[i]) > 0) {
            hit = twin_hits_[i];
        }
    }
}

}  // namespace raykiln
