// Bundles of the kinds that cameras and lights make, which is what the packet kernel is for.

#include <cmath>
#include <limits>

#include "harness.h"

namespace raykiln::accel::test {
namespace {

enum class Bundle { pinhole, thin_lens, orthographic, towards_a_point };

/// An image of 32 x 32 rays about the world's middle, in tiles of 8 x 8. Its centre lies within a tile, so a
/// view along an axis has tiles that straddle octants.
std::vector<Ray> image_rays(const World& world, Bundle bundle, Vector forward, Random& random) {
    constexpr std::size_t tile = 8;
    constexpr std::size_t tiles = 4;
    const Vector middle = world.faces[0].at(0.3, 0.3);
    const Vector eye = middle - 4 * forward;
    const Vector right = unit(cross(forward, Vector{0, 1, 0}));
    const Vector up = cross(right, forward);
    std::vector<Ray> rays;
    for (std::size_t i = 0; i < tiles * tiles * bundle_size; ++i) {
        const std::size_t column = i / bundle_size % tiles * tile + i % tile;
        const std::size_t row = i / bundle_size / tiles * tile + i / tile % tile;
        const Vector offset =
            0.05 * ((static_cast<double>(column) - 13) * right + (static_cast<double>(row) - 19) * up);
        const Vector scatter = 0.1 * random.in_cube();
        switch (bundle) {
            case Bundle::pinhole:
                rays.push_back(ray_towards(eye, middle + offset));
                break;
            case Bundle::thin_lens:
                rays.push_back(ray_towards(eye + scatter, middle + offset));
                break;
            case Bundle::orthographic:
                rays.push_back({.origin = rounded(eye + offset), .direction = rounded(forward)});
                break;
            case Bundle::towards_a_point:
                rays.push_back(ray_towards(middle + offset + scatter, eye));
                rays.back().t_min = 1e-4F;
                rays.back().t_max = 1;
                break;
        }
    }
    return rays;
}

Shape ball_in_clutter(Random& random) {
    Shape shape;
    shape.add_face({0, 0, 0}, {0.1, 0, 0}, {0, 0.1, 0});
    shape.append(sphere({}, 0.5, 8));
    shape.append(soup(budget(400), random));
    return shape;
}

/// A bundle that ends at or about one vertex of `grid(cells, 0)`. Its origins and its ends
/// each spread by anything from nothing to a cell, so its outermost rays run along the sides of boxes.
void add_bundle_at_vertex(std::uint32_t cells, Random& random, std::vector<Ray>& rays) {
    const auto spread = [&] { return random.below(3) == 0 ? 0 : std::exp2(random.between(-24, -1)); };
    const auto slant = [&] { return random.below(4) == 0 ? 0 : random.between(-3, 3); };
    const Vector vertex{1.0 + random.below(cells - 1), 1.0 + random.below(cells - 1), 0};
    const Vector eye = vertex + std::exp2(random.between(0, 12)) * Vector{slant(), slant(), 1};
    const double at_eye = spread();
    const double at_vertex = spread();
    const float t_max = random.below(2) == 0 ? Ray{}.t_max : 1.001F;
    for (std::size_t i = 0; i < bundle_size; ++i) {
        const Vector in_plane{random.between(0, 1), random.between(-1, 0), 0};
        rays.push_back(ray_towards(eye + at_eye * random.in_cube(), vertex + at_vertex * in_plane));
        rays.back().t_max = t_max;
    }
}

}  // namespace

TEST_CASE("The thinnest bundles lose no ray at the corners of boxes", "[query][watertight]") {
    constexpr std::uint32_t cells = 12;
    Random random(19);
    std::vector<Ray> rays;
    for (std::size_t i = 0; i < budget(1000); ++i) {
        add_bundle_at_vertex(cells, random, rays);
    }
    in_exact_settings(grid(cells, 0), rays, [](const World& world, const std::vector<Ray>& moved) {
        cast_everywhere(world.bvh, moved, {}, [&](const std::vector<Hit>& hits) {
            require_of_each(moved, hits, [&](std::size_t i) { return static_cast<bool>(hits[i]); });
        });
    });
}

TEST_CASE("Camera and shadow bundles agree with brute force", "[query]") {
    const Bundle bundle =
        GENERATE(Bundle::pinhole, Bundle::thin_lens, Bundle::orthographic, Bundle::towards_a_point);
    CAPTURE(bundle);
    Random random(20);
    in_every_setting(ball_in_clutter(random), [&](const World& world) {
        for (const Vector forward : {Vector{0, 0, -1}, unit(Vector{1, -2, 3}), unit(Vector{-1, 1, -1})}) {
            check_against_oracle(world, image_rays(world, bundle, forward, random), 0.1);
        }
    });
}

TEST_CASE("Odd rays in a bundle do not disturb the others", "[query]") {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    const std::vector<std::function<void(Ray&)>> spoilers{
        [](Ray& ray) { ray.mask = 0; },
        [](Ray& ray) { ray.direction = {}; },
        [](Ray& ray) { ray.direction[1] = nan; },
        [](Ray& ray) { ray.direction[0] *= -1; },
        [](Ray& ray) { ray.direction[2] = 0; },
        [](Ray& ray) { ray.origin[0] = nan; },
        [](Ray& ray) { ray.origin[2] = std::numeric_limits<float>::infinity(); },
        [](Ray& ray) { ray.origin[1] = -1e15F; },
        [](Ray& ray) { ray.t_max = nan; },
        [](Ray& ray) { ray.t_max = 0.9F; },
        [](Ray& ray) { ray.t_min = 0.95F; },
    };
    Random random(21);
    in_every_setting(ball_in_clutter(random), [&](const World& world) {
        for (const std::size_t place : {std::size_t{0}, std::size_t{37}, bundle_size - 1}) {
            std::vector<Ray> rays = image_rays(world, Bundle::pinhole, unit(Vector{1, 1, 1}), random);
            // One odd ray in each of the first bundles, many in the next, and a last one that is cut short.
            for (std::size_t i = 0; i < spoilers.size(); ++i) {
                spoilers[i](rays[i * bundle_size + place]);
            }
            for (std::size_t i = spoilers.size() * bundle_size; i < rays.size() - bundle_size; i += 3) {
                random.one_of(spoilers)(rays[i]);
            }
            rays.resize(rays.size() - place);
            check_against_oracle(world, rays, 0.1);
        }
    });
}

}  // namespace raykiln::accel::test
