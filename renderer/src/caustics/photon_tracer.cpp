#include "caustics/photon_tracer.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "geometry/rounding.h"
#include "lights/brightness.h"
#include "sampling/scramble.h"

namespace raykiln {
namespace {

/// Roulette starts below this throughput. It is low, since weak photons make a smoother picture than rare
/// ones.
constexpr float photon_roulette_threshold = 0.1F;
/// Past this many scatterings a photon that loses no light has a chance of ending too, as in a light pipe.
constexpr std::uint32_t long_flight = 32;
constexpr float long_flight_survival = 0.95F;

/// What `Photon` can count. Roulette leaves one in 100,000 that long.
constexpr std::uint32_t most_scatterings = 255;

/// A walk has found a photon's way if their directions are this close at both ends.
constexpr float same_direction = 0.03F;

}  // namespace

PhotonTracer::PhotonTracer(const RenderContext& context)
    : context_(context), caster_(context), shadows_(context), walker_(context, shadows_) {}

void PhotonTracer::trace(const PhotonSet& set, std::uint32_t first, std::uint32_t end,
                         std::vector<Deposit>& deposits) {
    for (const Reach reach : {Reach::distant, Reach::local}) {
        choose_lights(set, first, end, reach);
        start_flights(reach);
        while (photons_.size > 0) {
            caster_.find_hits(photons_, 0, RayKind::photon, ignored_);
            ignored_.size = 0;
            context_.kernels.scatter_photons(context_, photons_, bounces_.data());
            advance(set, reach, deposits);
        }
        run_walks(reach, deposits);
    }
}

/// For the photons whose places on the density lie in the part of one kind of light.
void PhotonTracer::choose_lights(const PhotonSet& set, std::uint32_t first, std::uint32_t end, Reach reach) {
    points_.clear();
    flights_.clear();
    const Caustics& caustics = *context_.caustics;
    const CausticSources& sources = caustics.sources;
    if (!(reach == Reach::distant ? sources.has_distant : sources.has_local)) {
        return;
    }
    const double parts = sources.has_distant && sources.has_local ? 2 : 1;
    const double start = reach == Reach::local ? parts - 1 : 0;
    for (std::uint32_t number = first; number < end; ++number) {
        const double jitter = (hash(hash(number) ^ set.seed) + 0.5) * 0x1p-32;
        const auto [place, weight] = caustics.plans[set.detail].density.sample((number + jitter) / set.count);
        if (const double u = place * parts - start; u >= 0 && u < 1) {
            CasterPoint& point = points_.emplace_back(sources.point_at(u, caustics.patch_shares));
            point.area *= weight * parts;
            starts_[flights_.size()] = {point.position, set.seed, point.normal, reverse_bits(number)};
            flights_.push_back({number, point.face});
        }
    }
    context_.kernels.choose_photon_lights(context_, {starts_.data(), flights_.size()},
                                          reach == Reach::distant);
}

/// Each starts just before its caster, if the light gets that far.
void PhotonTracer::start_flights(Reach reach) {
    ShadowQueue& queue = to_lights_;
    for (std::uint32_t i = 0; i < flights_.size(); ++i) {
        const PhotonStart& start = starts_[i];
        Flight& flight = flights_[i];
        const bool is_distant = reach == Reach::distant;
        const float distance = start.to_light.length();
        flight.to_light = start.to_light / distance;
        flight.source = start.position + start.to_light;
        flight.first_length = is_distant ? 0 : distance;
        flight.light = is_distant ? LightSize{start.solid_angle}
                                  : LightSize{context_.lamp_area(start.light), start.light};
        const float cosine = std::abs(flight.to_light.dot(start.normal));
        if (start.weight == Rgb(0) || !(cosine > 0) || (is_distant && !flight.light.is_small_at(1))) {
            continue;
        }
        const float lift = std::min(points_[i].clearance / cosine,
                                    is_distant ? context_.geometry.magnitude() : distance / 2);
        const V3f origin = start.position + flight.to_light * lift;
        const std::size_t place = queue.light.size++;
        queue.rays[place] = {
            .origin = to_array(origin),
            .direction = to_array(is_distant ? flight.to_light : flight.source - origin),
            .t_max = is_distant ? std::numeric_limits<float>::infinity() : 1 - relative_clearance};
        queue.light.items[place] = {V3f(V3d(start.weight) * (cosine * points_[i].area)), i};
        queue.mis_weight[place] = 1;
    }
    const std::size_t count = queue.light.size;
    context_.solids.find_interiors(context_.geometry, {queue.rays.data(), count},
                                   {queue.interior.data(), count}, context_.isa);
    shadows_.cast(queue, reach, false);
    queue.light.size = 0;
    for (std::size_t ray = 0; ray < count; ++ray) {
        if (queue.blocked[ray] == 0) {
            const auto& [power, slot] = queue.light.items[ray];
            flights_[slot].power = power;
            const std::size_t i = photons_.size++;
            photons_.rays[i] = {.origin = queue.rays[ray].origin,
                                .direction = to_array(-flights_[slot].to_light)};
            photons_.throughput.set(i, Rgb(1));
            photons_.interior[i] = queue.interior[ray];
            photons_.depth[i] = 0;
            photons_.sampler_seed[i] = starts_[slot].seed;
            photons_.reversed_index[i] = starts_[slot].reversed_index;
            photons_.slot[i] = slot;
        }
    }
}

/// Paths cannot come back by every way that light goes.
bool PhotonTracer::goes_on(std::size_t i) const {
    const PhotonBounce& bounce = bounces_[i];
    if (bounce.weight == Rgb(0)) {
        return false;
    }
    const Material& material = context_.material_at(photons_.hits[i]);
    const bool goes_through = (bounce.flags & PhotonBounce::goes_through) != 0;
    return material.visibility.scattered && (material.visibility.shadow || !goes_through) &&
           !(has_no_back(material) && bounce.direction.dot(to_vector(photons_.hits[i].normal)) < 0) &&
           photons_.depth[i] + 1 < context_.settings.max_depth.value_or(most_scatterings) &&
           photons_.depth[i] < most_scatterings;
}

void PhotonTracer::advance(const PhotonSet& set, Reach reach, std::vector<Deposit>& deposits) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < photons_.size; ++i) {
        const accel::Hit& hit = photons_.hits[i];
        const PhotonBounce& bounce = bounces_[i];
        const std::uint32_t depth = photons_.depth[i];
        Flight& flight = flights_[photons_.slot[i]];
        // Of faces that coincide, only the one that a ray would take counts.
        if (depth == 0 &&
            (hit.face != flight.first_face.face || hit.instance != flight.first_face.instance)) {
            continue;
        }
        flight.length = depth == 0 ? flight.first_length : flight.length + hit.t;
        if (depth > 0 && (bounce.flags & PhotonBounce::lands) != 0) {
            deposit(i, set, reach, deposits);
        } else if (set.target && std::isinf(hit.t)) {
            deposits.push_back(miss_of(i, *set.target));
        }
        const Rgb throughput = photons_.throughput.at(i) * bounce.weight;
        const float survival =
            std::min(std::max({throughput.x, throughput.y, throughput.z}) / photon_roulette_threshold,
                     depth < long_flight ? 1 : long_flight_survival);
        if (!(bounce.u_roulette < survival) || !goes_on(i)) {
            continue;
        }
        flight.blur += bounce.blur;
        const bool goes_through = (bounce.flags & PhotonBounce::goes_through) != 0;
        flight.is_refracted = flight.is_refracted && goes_through && depth < most_interfaces;
        if (flight.is_refracted) {
            flight.refractor = context_.refractor_at(hit);
            flight.slopes[depth] = {bounce.first_slope, bounce.second_slope};
        }
        photons_.interior[kept] = goes_through ? photons_.arrival[i].beyond : photons_.interior[i];
        photons_.rays[kept] = {.origin = to_array(bounce.origin_toward(bounce.direction)),
                               .direction = to_array(bounce.direction)};
        photons_.throughput.set(kept, throughput / survival);
        photons_.depth[kept] = depth + 1;
        photons_.sampler_seed[kept] = photons_.sampler_seed[i];
        photons_.reversed_index[kept] = photons_.reversed_index[i];
        photons_.slot[kept++] = photons_.slot[i];
    }
    photons_.size = kept;
}

void PhotonTracer::deposit(std::size_t i, const PhotonSet& set, Reach reach, std::vector<Deposit>& deposits) {
    const Flight& flight = flights_[photons_.slot[i]];
    const bool in_medium = !photons_.hits[i];
    Rgb power = flight.power * photons_.throughput.at(i);
    if (!flight.light.is_distant()) {
        // A lamp's range counts along the whole way.
        const LocalLight& light = context_.local_lights.lights[flight.light.light];
        power *= light.relative_intensity(-flight.to_light, flight.length) /
                 light.relative_intensity(-flight.to_light, flight.first_length);
    }
    for (int channel = 0; in_medium && channel < 3; ++channel) {
        const Medium& medium = context_.media.in(photons_.interior[i]);
        const float scattering = medium.scattering[channel] *
                                 (medium.grid != nullptr ? medium.grid->share_at(bounces_[i].position) : 1);
        power[channel] = scattering > 0 ? power[channel] / scattering : 0;
    }
    if (const float sum = power.x + power.y + power.z; !(sum > 0 && std::isfinite(sum)) ||
                                                       !flight.light.is_small_at(flight.length) ||
                                                       (in_medium && set.detail == coarse_detail)) {
        return;
    }
    deposits.push_back(
        {{bounces_[i].position, flight.light.solid_angle_at(flight.length), power,
          Imath::Vec3<std::int8_t>(bounces_[i].geometric_normal * (in_medium ? 0.0F : 127)),
          static_cast<std::uint8_t>(photons_.depth[i]), -to_vector(photons_.rays[i].direction)},
         flight.number,
         set.measures_glare ? glare_of(i) : 0,
         flight.light.is_distant(),
         flight.is_refracted ? flight.refractor : Deposit::no_refractor});
    if (set.detail == fine_detail && flight.is_refracted &&
        context_.caustics->is_calm[flight.refractor] != 0) {
        ask_walk(i, reach, deposits);
    }
}

float PhotonTracer::glare_of(std::size_t i) const {
    const Flight& flight = flights_[photons_.slot[i]];
    const float lamp_scale = flight.light.is_distant() ? 1 : context_.caustics->lamp_scale;
    return static_cast<float>(brightness(starts_[photons_.slot[i]].weight * photons_.throughput.at(i)) /
                              (flight.light.solid_angle_at(flight.first_length) / lamp_scale + flight.blur));
}

Deposit PhotonTracer::miss_of(std::size_t i, const V3f& target) const {
    const Flight& flight = flights_[photons_.slot[i]];
    const V3f origin = to_vector(photons_.rays[i].origin);
    const V3f direction = to_vector(photons_.rays[i].direction);
    return {.photon = {.position = origin + direction * std::max(direction.dot(target - origin), 0.0F),
                       .power = flight.power * photons_.throughput.at(i),
                       .normal = {0, 127, 0}},
            .number = flight.number,
            .is_miss = true};
}

/// Queues the shadow ray that a path would cast from the latest deposit.
void PhotonTracer::ask_walk(std::size_t i, Reach reach, std::vector<Deposit>& deposits) {
    const Flight& flight = flights_[photons_.slot[i]];
    const PhotonBounce& bounce = bounces_[i];
    const Photon& photon = deposits.back().photon;
    const V3f origin = bounce.origin_toward(photon.direction);
    const V3f straight = flight.light.is_distant() ? flight.to_light : flight.source - origin;
    const auto is_on_same_side = [&](const V3f& normal) {
        return straight.dot(normal) * photon.direction.dot(normal) > 0;
    };
    if (!photon.in_medium() &&
        !(is_on_same_side(bounce.geometric_normal) && is_on_same_side(bounce.shading_normal))) {
        return;
    }
    const std::size_t place = to_lights_.light.size++;
    to_lights_.rays[place] = {
        .origin = to_array(origin),
        .direction = to_array(straight),
        .t_max = flight.light.is_distant() ? std::numeric_limits<float>::infinity() : 1 - relative_clearance};
    to_lights_.interior[place] = photons_.interior[i];
    to_lights_.aim[place].light = flight.light;
    to_lights_.mis_weight[place] = 1;
    queries_.push_back({deposits.size() - 1, photons_.slot[i]});
    if (queries_.size() == batch_size) {
        run_walks(reach, deposits);
    }
}

void PhotonTracer::run_walks(Reach reach, std::vector<Deposit>& deposits) {
    shadows_.cast(to_lights_, reach, false, &refracted_);
    connections_.clear();
    for (const RefractedShadows::Chain& chain : refracted_.chains) {
        const Query& query = queries_[chain.ray];
        if (chain.count == deposits[query.deposit].photon.scatterings) {
            const auto& slopes = flights_[query.flight].slopes;
            std::reverse_copy(slopes.begin(), slopes.begin() + chain.count,
                              connections_.emplace_back(Connection{chain}).slopes.begin());
        }
    }
    walker_.connect(to_lights_, reach, refracted_, connections_);
    for (const Connection& connection : connections_) {
        const Query& query = queries_[connection.chain.ray];
        Deposit& found = deposits[query.deposit];
        if ((connection.direction - found.photon.direction).length() < same_direction &&
            (connection.last_direction - flights_[query.flight].to_light).length() < same_direction) {
            found.walked = connection.share;
        }
    }
    to_lights_.light.size = 0;
    queries_.clear();
}

}  // namespace raykiln
