// What a hit holds, and what it may not depend on.

#include <algorithm>

#include "harness.h"

namespace raykiln::accel::test {

TEST_CASE("A hit holds distance, barycentrics, face, normal and instance", "[query]") {
    Shape shape;
    shape.add_face({9, 9, 9}, {8, 9, 9}, {9, 8, 9});
    shape.add_face({0, 0, 1}, {4, 0, 1}, {0, 8, 1});
    const std::vector<Ray> rays{{.origin = {1, 4, 7}, .direction = {0, 0, -2}},
                                {.origin = {0, 4, -2}, .direction = {1.0F / 3, 0, 1}}};
    cast_everywhere(make_world(shape).bvh, rays, {}, [](const std::vector<Hit>& hits) {
        for (const Hit& hit : hits) {
            CHECK(hit.t == Approx(3));
            CHECK(hit.u == Approx(0.25));
            CHECK(hit.v == Approx(0.5));
            CHECK(hit.face == 1);
            CHECK(hit.normal == Vec3{0, 0, 1});
            CHECK(hit.instance == 0);
        }
    });
}

TEST_CASE("The oracle notices each kind of wrong hit", "[query]") {
    Shape shape = grid(1, 1);
    shape.append(grid(1, 2));
    const World world = make_world(shape);
    const Ray ray{.origin = {0.75F, 0.25F, 0}, .direction = {0, 0, 1}};
    const auto accepts = [&](const Hit& hit) {
        return find_fault(ray, hit, crossings(world.faces, ray)).empty();
    };
    CHECK(accepts({1, 0.5F, 0.25F, 0, {0, 0, 1}, 0}));
    CHECK_FALSE(accepts({}));
    CHECK_FALSE(accepts({2, 0.5F, 0.25F, 2, {0, 0, 1}, 0}));
    CHECK_FALSE(accepts({0.998F, 0.5F, 0.25F, 0, {0, 0, 1}, 0}));
    CHECK_FALSE(accepts({1, 0.501F, 0.25F, 0, {0, 0, 1}, 0}));
    CHECK_FALSE(accepts({1, 0.5F, 0.25F, 1, {0, 0, 1}, 0}));
    CHECK_FALSE(accepts({1, 0.5F, 0.25F, 0, {0, 0, -1}, 0}));
    CHECK_FALSE(accepts({1, 0.5F, 0.25F, 0, {0, 0, 1}, 1}));
}

TEST_CASE("Random triangles agree with brute force", "[query]") {
    const unsigned faces = GENERATE(30, 300, 3000);
    CAPTURE(faces);
    Random random(faces);
    check_shape(soup(faces, random), 1000);
}

TEST_CASE("Distances are typically right to one part in a million", "[query]") {
    Random random(2);
    in_every_setting(sphere({}, 1, 8), [&](const World& world) {
        const std::vector<Ray> rays = rays_at(world, budget(1000), random);
        cast_everywhere(world.bvh, rays, {}, [&](const std::vector<Hit>& hits) {
            std::vector<double> errors;
            for (std::size_t i = 0; i < rays.size(); ++i) {
                if (hits[i]) {
                    const double t = crossings({&world.faces.at(hits[i].face), 1}, rays[i]).at(0).t;
                    errors.push_back(std::abs(hits[i].t / t - 1));
                }
            }
            std::ranges::sort(errors);
            CHECK(errors.at(errors.size() / 2) < 1e-6);
        });
    });
}

TEST_CASE("Hits depend on neither batch size, order nor build quality", "[query]") {
    Random random(3);
    // Where faces overlap in a plane, the last bit of a distance decides between them.
    Shape shape = soup(1500, random);
    for (int i = 0; i < 100; ++i) {
        const auto on_slope = [&] {
            const Vector p = random.in_cube();
            return Vector{p.x, p.y, 0.3 * p.x + 0.7 * p.y};
        };
        const std::array corners{on_slope(), on_slope(), on_slope()};
        shape.add_face(corners[0], corners[1], corners[2]);
    }
    const Transform skew{{{0.3F, 1, 0, 2}, {1, 0, 0.2F, 0}, {0, 0.1F, 1.5F, -1}}};
    const bool instanced = GENERATE(false, true);
    const auto build = [&](BuildQuality quality) {
        const World mesh = make_world(shape, quality);
        return instanced ? assemble({{mesh, skew}, {mesh}}) : mesh;
    };
    const World high = build(BuildQuality::high);
    const World fast = build(BuildQuality::fast);
    const std::vector<Ray> rays = rays_at(high, budget(4000), random);

    on_every_route([&](const Route& route) {
        const std::vector<Hit> expected = Route{route.isa, Kernel::single}.nearest(high.bvh, rays);
        require_same_bits(rays, route.nearest(fast.bvh, rays), expected);

        std::vector<Hit> reversed = route.nearest(high.bvh, std::vector(rays.rbegin(), rays.rend()));
        std::ranges::reverse(reversed);
        require_same_bits(rays, reversed, expected);

        for (std::size_t first = 0, count = 0; first + count <= rays.size(); first += count++) {
            const auto part = std::span(rays).subspan(first, count);
            require_same_bits(part, route.nearest(high.bvh, part), std::span(expected).subspan(first));
        }
    });
}

TEST_CASE("Of two hits at one distance the lower instance wins, then the lower face", "[query]") {
    Random random(4);
    const Shape layer = soup(200, random);
    Shape shape;
    for (int i = 0; i < 6; ++i) {
        shape.append(layer);
    }
    in_every_setting(shape, [&](const World& world) {
        // The first instance is masked out, so that the winner is not simply the first of all.
        const World stack = assemble({{world, identity_transform, 0}, {world}, {world}, {world}, {world}});
        const std::vector<Ray> rays = rays_at(world, budget(500), random);
        for (const World* subject : {&world, &stack}) {
            cast_everywhere(subject->bvh, rays, {}, [&](const std::vector<Hit>& hits) {
                CHECK(std::ranges::count(hits, Hit{}) < std::ssize(hits) / 2);
                require_of_each(rays, hits, [&](std::size_t i) {
                    return !hits[i] ||
                           (hits[i].face < layer.faces() && hits[i].instance == (subject == &stack ? 1 : 0));
                });
            });
        }
    });
}

TEST_CASE("A lower instance beats a lower face", "[query]") {
    Shape late = grid(1, 9);
    late.append(grid(1, 1));
    const World world = assemble({{make_world(late)}, {make_world(grid(1, 1))}});
    const std::vector<Ray> rays(bundle_size, {.origin = {0.75F, 0.25F, 0}, .direction = {0, 0, 1}});
    cast_everywhere(world.bvh, rays, {}, [](const std::vector<Hit>& hits) {
        CHECK(hits[0].instance == 0);
        CHECK(hits[0].face == 2);
    });
}

}  // namespace raykiln::accel::test
