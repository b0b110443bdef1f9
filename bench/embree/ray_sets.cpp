#include "ray_sets.h"

#include <Imath/ImathRandom.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace raykiln::bench {
namespace {

using accel::Ray;

constexpr unsigned resolution_bits = 10;
constexpr unsigned resolution = 1U << resolution_bits;

/// How far a new ray starts from its surface, as a part of the lengths involved: 256 units in the last place.
constexpr float relative_offset = 0x1p-15F;

struct SurfacePoint {
    V3f position;
    /// On the side that the ray came from.
    V3f normal;
};

accel::Vec3 to_array(const V3f& v) { return {v.x, v.y, v.z}; }
V3f to_vector(const accel::Vec3& v) { return {v[0], v[1], v[2]}; }

unsigned even_bits(unsigned code) {
    unsigned value = 0;
    for (unsigned bit = 0; bit < resolution_bits; ++bit) {
        value |= (code >> bit) & (1U << bit);
    }
    return value;
}

std::vector<SurfacePoint> surface_points(const std::vector<Ray>& rays, const accel::Bvh& bvh) {
    std::vector<accel::Hit> hits(rays.size());
    bvh.intersect(rays, hits);
    std::vector<SurfacePoint> points;
    for (std::size_t i = 0; i < rays.size(); ++i) {
        if (hits[i]) {
            const V3f direction = to_vector(rays[i].direction);
            const V3f position = to_vector(rays[i].origin) + hits[i].t * direction;
            const V3f front = to_vector(hits[i].normal);
            const V3f normal = front.dot(direction) < 0 ? front : -front;
            points.push_back({position + normal * relative_offset * (position.length() + hits[i].t), normal});
        }
    }
    return points;
}

std::vector<Ray> bounces(const std::vector<SurfacePoint>& points, Imath::Rand32& random) {
    std::vector<Ray> rays;
    rays.reserve(points.size());
    for (const auto& [position, normal] : points) {
        // Directions to uniform points of a sphere that rests on the surface are cosine-weighted.
        const V3f direction = (normal + Imath::hollowSphereRand<V3f>(random)).normalized();
        rays.push_back({.origin = to_array(position), .direction = to_array(direction)});
    }
    return rays;
}

std::vector<Ray> rays_to(const V3f& light, const std::vector<SurfacePoint>& points) {
    std::vector<Ray> rays;
    rays.reserve(points.size());
    for (const SurfacePoint& point : points) {
        const V3f path = light - point.position;
        rays.push_back({.origin = to_array(point.position),
                        .direction = to_array(path.normalized()),
                        .t_max = path.length()});
    }
    return rays;
}

}  // namespace

std::vector<Ray> camera_rays(const View& view) {
    const V3f forward = (view.look_at - view.eye).normalized();
    const V3f right = forward.cross(view.up).normalized();
    const V3f down = forward.cross(right);
    const float half_height = std::tan(view.vfov_degrees * std::numbers::pi_v<float> / 360);
    Imath::Rand32 random(1);
    const auto jittered = [&](unsigned pixel) {
        return half_height * (2 * (static_cast<float>(pixel) + random.nextf()) / resolution - 1);
    };

    std::vector<Ray> rays(std::size_t{resolution} * resolution);
    for (unsigned code = 0; code < rays.size(); ++code) {
        const float x = jittered(even_bits(code));
        const float y = jittered(even_bits(code / 2));
        rays[code] = {.origin = to_array(view.eye),
                      .direction = to_array((forward + x * right + y * down).normalized())};
    }
    return rays;
}

std::array<RaySet, 4> follow_paths(const std::vector<Ray>& camera, const accel::Bvh& bvh, const V3f& light) {
    Imath::Rand32 random(2);
    const std::vector<SurfacePoint> first_hits = surface_points(camera, bvh);
    std::vector<Ray> diffuse = bounces(first_hits, random);
    const std::vector<SurfacePoint> second_hits = surface_points(diffuse, bvh);
    const std::vector<Ray> second_bounces = bounces(second_hits, random);
    diffuse.insert(diffuse.end(), second_bounces.begin(), second_bounces.end());
    return {{{ray_kinds[0], camera},
             {ray_kinds[1], thin_out(diffuse, camera.size())},
             {ray_kinds[2], rays_to(light, first_hits)},
             {ray_kinds[3], rays_to(light, second_hits)}}};
}

std::vector<Ray> thin_out(const std::vector<Ray>& rays, std::size_t count) {
    if (rays.size() <= count) {
        return rays;
    }
    constexpr std::size_t run = batch_size / 4;
    const std::size_t runs = count / run;
    std::vector<Ray> kept;
    kept.reserve(count);
    for (std::size_t i = 0; i < runs; ++i) {
        const auto part = std::span(rays).subspan(rays.size() / run * i / runs * run, run);
        kept.insert(kept.end(), part.begin(), part.end());
    }
    return kept;
}

}  // namespace raykiln::bench
