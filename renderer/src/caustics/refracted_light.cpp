#include "caustics/refracted_light.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "sampling/scramble.h"

namespace raykiln {
namespace {

constexpr float least_walk_survival = 1.0F / 32;

/// Those of a GGX facet for an alpha of 1 (Walter et al. 2007, equations 35 and 36).
V2f sample_slopes(float u, float v) {
    const float angle = 2 * std::numbers::pi_v<float> * v;
    return V2f(std::cos(angle), std::sin(angle)) * std::sqrt(u / (1 - u));
}

}  // namespace

void RefractedLight::keep_vertices(const PathQueue& paths, std::size_t first) {
    vertices_.size = 0;
    vertices_.add_copies(paths, first, paths.size - first);
    first_vertex_ = first;
}

/// Deep in milk, little light arrives, and most walks are spared. The bent way out is often the shorter, so
/// the root of the straight ray's transmittance is taken.
float RefractedLight::survival_chance(const RefractedShadows::Chain& chain) const {
    const Rgb& reaching = shadows_.interfaces[chain.first].transmittance;
    return std::clamp(2 * std::sqrt(std::max({reaching.x, reaching.y, reaching.z})), least_walk_survival,
                      1.0F);
}

void RefractedLight::choose_connections(const ShadowQueue& queue) {
    connections_.clear();
    for (const RefractedShadows::Chain& chain : shadows_.chains) {
        const std::size_t vertex = queue.aim[chain.ray].path - first_vertex_;
        const std::uint32_t kind =
            (vertices_.arrival[vertex].flags & Arrival::is_beam_point) + queue.aim[chain.ray].light.light;
        std::uint32_t seed =
            hash(hash(hash(vertices_.sampler_seed[vertex]) ^ vertices_.depth[vertex]) + kind);
        const auto next_number = [&] { return stratified_number(++seed, vertices_.reversed_index[vertex]); };
        if (const float chance = survival_chance(chain); chance < 1 && next_number() >= chance) {
            continue;
        }
        Connection& connection = connections_.emplace_back(Connection{chain});
        for (std::size_t i = 0; i < chain.count; ++i) {
            if (!is_smooth(context_.material_at(shadows_.interfaces[chain.first + i].hit).roughness.factor)) {
                const float u = next_number();
                connection.slopes[i] = sample_slopes(u, next_number());
            } else {
                connection.slopes[i] = V2f(0);
            }
        }
    }
}

std::size_t RefractedLight::collect(const ShadowQueue& queue, Reach reach, ContributionQueue& light) {
    if (shadows_.chains.empty()) {
        return 0;
    }
    choose_connections(queue);
    const std::size_t rays = walker_.connect(queue, reach, shadows_, connections_);
    lit_.size = 0;
    for (const Connection& connection : connections_) {
        const Aim& aim = queue.aim[connection.chain.ray];
        samples_[lit_.add_copies(vertices_, aim.path - first_vertex_, 1)] = {
            connection.direction, aim.light.solid_angle_at(connection.length),
            aim.weight * connection.weight * (connection.share / survival_chance(connection.chain)),
            static_cast<std::uint32_t>(connection.chain.count),
            to_vector(queue.rays[connection.chain.ray].direction)};
    }
    context_.kernels.shade_refracted_light(context_, lit_, samples_.data(), light);
    return rays;
}

}  // namespace raykiln
