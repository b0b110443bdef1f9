// The ends of a ray, and very large and very small numbers.

#include <limits>

#include "harness.h"

namespace raykiln::accel::test {
namespace {

constexpr float endless = std::numeric_limits<float>::infinity();

float just_below(float x) { return std::nextafter(x, -endless); }
float just_above(float x) { return std::nextafter(x, endless); }

Ray upwards(float speed, float t_min, float t_max) {
    return {.origin = {0.75F, 0.25F, 0}, .t_min = t_min, .direction = {0, 0, speed}, .t_max = t_max};
}

}  // namespace

TEST_CASE("A range leaves out its start and takes in its end", "[query]") {
    Shape shape = grid(1, 4);
    shape.append(grid(1, 8));
    require_faces(shape, {upwards(1, 0, 4), upwards(1, 0, just_below(4))}, {0, no_id});
    require_faces(shape, {upwards(1, just_below(4), endless), upwards(1, 4, endless), upwards(1, 8, endless)},
                  {0, 2, no_id});
    require_faces(shape, {upwards(1, just_below(4), just_above(4)), upwards(1, -0.0F, 4)}, {0, 0});

    const float past = 4.0F / 3;
    REQUIRE(3.0 * past > 4);
    require_faces(shape,
                  {upwards(3, 0, past), upwards(3, 0, just_below(past)),
                   upwards(3, just_below(past), endless), upwards(3, past, endless)},
                  {0, no_id, 0, 2});
}

TEST_CASE("An empty range meets nothing", "[query]") {
    require_faces(
        grid(1, 4),
        {upwards(1, 4, 4), upwards(1, 5, 3), upwards(1, 0, 0), upwards(1, 0, -0.0F), upwards(1, 0, -5),
         upwards(-1, 0, -5), upwards(1, 0, -endless), upwards(1, endless, endless)},
        std::vector(8, no_id));
}

TEST_CASE("A ray leaves the face that it starts on, but meets one that is barely ahead", "[query]") {
    require_faces(grid(1, 0), {upwards(1, 0, endless), upwards(-1, 0, endless)}, {no_id, no_id});
    require_faces(grid(1, 1e-20), {upwards(1, 0, endless), upwards(-1, 0, endless)}, {0, no_id});
}

TEST_CASE("An end within one float of a face is decided exactly", "[query]") {
    Random random(5);
    in_every_setting(soup(100, random), [&](const World& world) {
        std::vector<Ray> rays = rays_at(world, budget(2000), random);
        for (Ray& ray : rays) {
            if (const std::vector<Crossing> met = crossings(world.faces, ray); !met.empty()) {
                const auto t = static_cast<float>(random.one_of(met).t);
                const float end = random.one_of(std::array{just_below(t), t, just_above(t)});
                (random.below(2) == 0 ? ray.t_min : ray.t_max) = end;
            }
        }
        check_against_oracle(world, rays, 0.25);
    });
}

TEST_CASE("Rays that start on a surface, but for rounding, agree with brute force", "[query]") {
    Random random(6);
    in_every_setting(sphere({}, 1, 8), [&](const World& world) {
        std::vector<Ray> rays(budget(1000));
        for (Ray& ray : rays) {
            ray = {.origin = rounded(random.one_of(world.faces).at(0.2, 0.3)),
                   .direction = rounded(random.in_cube())};
        }
        check_against_oracle(world, rays, 0.25);
    });
}

TEST_CASE("A direction may have any length", "[query]") {
    const double stretch = GENERATE(1e-30, 1e-19, 1e-6, 1e6, 1e19, 1e30);
    CAPTURE(stretch);
    Random random(7);
    in_every_setting(soup(200, random), [&](const World& world) {
        std::vector<Ray> rays = rays_at(world, budget(500), random);
        for (std::size_t i = 0; i < rays.size(); ++i) {
            // The last bundles mix long and short directions.
            const double scale = i < rays.size() * 3 / 4 || i % 2 == 0 ? stretch : 1 / stretch;
            rays[i].direction = rounded(scale * widened(rays[i].direction));
            rays[i].t_min = i % 3 == 0 ? static_cast<float>(0.9 / scale) : 0;
            rays[i].t_max = i % 5 == 0 ? static_cast<float>(1.1 / scale) : endless;
        }
        check_against_oracle(world, rays, 0.25);
    });
}

TEST_CASE("A scene may have any size", "[query]") {
    const double scale = GENERATE(1e-15, 1e-8, 1e-3, 1e4, 1e9, 1e15);
    CAPTURE(scale);
    Random random(8);
    in_every_setting(soup(200, random, scale), [&](const World& world) {
        std::vector<Ray> rays = rays_at(world, budget(500), random);
        for (Ray& ray : std::span(rays).first(rays.size() / 2)) {
            ray.direction = rounded(unit(widened(ray.direction)));
        }
        check_against_oracle(world, rays, 0.25);
    });
}

TEST_CASE("Rays from very far away agree with brute force", "[query]") {
    const double distance = GENERATE(1e3, 1e5, 1e7);
    CAPTURE(distance);
    Random random(9);
    in_every_setting(soup(200, random), [&](const World& world) {
        std::vector<Ray> rays = rays_at(world, budget(500), random);
        for (Ray& ray : rays) {
            const Vector target = widened(ray.origin) + widened(ray.direction);
            ray = ray_towards(target - distance * unit(widened(ray.direction)), target);
        }
        check_against_oracle(world, rays, 0.05);
    });
}

}  // namespace raykiln::accel::test
