#include "harness.h"

namespace raykiln::accel::test {
namespace {

/// Turns, shears, scales unevenly and, half of the time, mirrors; but is far from singular.
Transform random_transform(Random& random, double spread) {
    const Vector x = unit(random.in_cube());
    const Vector y = unit(cross(x, random.in_cube()));
    const Vector z = (random.below(2) == 0 ? 1 : -1) * cross(x, y) + 0.5 * x;
    Transform transform{};
    for (std::size_t row = 0; const Vector axis : {x, y, z}) {
        const auto [a, b, c] = rounded(random.between(0.5, 2) * axis);
        transform[row++] = {a, b, c, static_cast<float>(random.between(-spread, spread))};
    }
    return transform;
}

World scatter(const std::vector<World>& parts, std::size_t count, double spread, Random& random) {
    std::vector<Copy> copies;
    for (std::size_t i = 0; i < count; ++i) {
        copies.push_back({parts[i % parts.size()], random_transform(random, spread)});
    }
    return assemble(copies);
}

}  // namespace

TEST_CASE("Overlapping instances of several meshes, nested, agree with brute force", "[query]") {
    Random random(26);
    std::vector<World> parts{make_world(soup(20, random)), make_world({}), make_world(sphere({}, 1, 3))};
    parts.push_back(scatter(parts, 4, 1, random));
    parts.push_back(assemble({}));
    parts.push_back(scatter(parts, 5, 2, random));
    const std::size_t count = GENERATE(1, 9, 100);
    CAPTURE(count);
    const World world = scatter(parts, count, 8, random);
    check_against_oracle(world, rays_at(world, budget(2000), random), 0.25);
}

TEST_CASE("A mirrored instance keeps its front", "[query]") {
    const Transform upside_down{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -3, 5}}};
    const World world = assemble({{make_world(grid(1, 1)), upside_down}});
    const std::vector<Ray> rays{{.origin = {0.75F, 0.25F, 0}, .direction = {0, 0, 1}}};
    cast_everywhere(world.bvh, rays, {}, [](const std::vector<Hit>& hits) {
        CHECK(hits[0].t == Approx(2));
        CHECK(hits[0].normal == Vec3{0, 0, -1});
    });
}

TEST_CASE("Instances may scale by 2^-30 to 2^30, and stand far away", "[query]") {
    const float scale = GENERATE(0x1p-30F, 1e-4F, 1.0F, 1e4F, 0x1p30F);
    const float away = GENERATE(0.0F, 1e4F);
    CAPTURE(scale, away);
    Random random(27);
    const Transform transform{{{0, scale, 0, away * scale}, {scale, 0, 0, 0}, {0, 0, scale, -away * scale}}};
    const World world = assemble({{make_world(soup(100, random)), transform}});
    check_against_oracle(world, rays_at(world, budget(500), random), 0.25);
}

TEST_CASE("An instance may be squashed nearly flat", "[query]") {
    Random random(28);
    const Transform squash{{{600, 0.8F, 0, 0}, {-800, 0.6F, 0, 0}, {0, 0, 1e-3F, 0}}};
    const World world = assemble({{make_world(sphere({}, 1, 8)), squash}});
    check_against_oracle(world, rays_at(world, budget(1000), random), 0.1);
}

TEST_CASE("An instance brings a distant mesh back to the origin", "[query]") {
    Random random(29);
    const Vector site{5e5, 4e6, 100};
    const World world = assemble({{make_world(sphere(site, 20, 8)), translation(-1 * site)}});
    check_against_oracle(world, rays_at(world, budget(1000), random), 0.25);
}

TEST_CASE("Instances move, and earlier trees stay as they were", "[query]") {
    std::vector<Bvh> frames;
    {
        std::vector<Instance> instances{{make_world(grid(1, 10)).bvh}, {make_world(grid(1, 0)).bvh}};
        for (const double height : {1, 5, 20}) {
            instances[1].parent_from_object = translation({0, 0, height});
            frames.emplace_back(instances);
        }
    }
    const std::vector<Ray> rays{{.origin = {0.75F, 0.25F, 0}, .direction = {0, 0, 1}}};
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
        cast_everywhere(frames[frame], rays, {}, [&](const std::vector<Hit>& hits) {
            CHECK(hits[0].t == Approx(std::array{1, 5, 10}.at(frame)));
            CHECK(hits[0].instance == std::array{1U, 1U, 0U}.at(frame));
        });
    }
}

TEST_CASE("Instances nest a thousand deep", "[query]") {
    Bvh bvh = make_world(grid(1, 0)).bvh;
    for (int level = 0; level < 1000; ++level) {
        bvh = Bvh(std::vector<Instance>{{bvh, translation({0, 0, 1})}});
    }
    CHECK(bvh.intersect({.origin = {0.75F, 0.25F, 0}, .direction = {0, 0, 1}}).t == Approx(1000));
}

TEST_CASE("Nesting that multiplies past the limit is refused", "[query]") {
    const Bvh row(std::vector<Instance>(1024, {make_world(grid(1, 0)).bvh}));
    CHECK_THROWS_WITH(Bvh(std::vector<Instance>(1025, {row})),
                      "the nested instances place 1049600 meshes; the limit is 1048576");
}

TEST_CASE("Of many coincident instances the first is hit", "[query]") {
    const Bvh pile(std::vector<Instance>(3000, {make_world(grid(1, 0)).bvh}));
    const std::vector<Ray> rays(8, ray_towards({0, 0, 10}, {0.75, 0.25, 0}));
    cast_everywhere(pile, rays, {}, [&](const std::vector<Hit>& hits) {
        require_of_each(rays, hits, [&](std::size_t i) { return hits[i].instance == 0; });
    });
}

}  // namespace raykiln::accel::test
