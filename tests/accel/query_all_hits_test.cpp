// Many hits a ray, and a tree whose faces change their visibility.

#include <algorithm>
#include <stdexcept>

#include "harness.h"

namespace raykiln::accel::test {
namespace {

Shape mixed_soup(Random& random) {
    Shape shape = soup(400, random);
    for (std::size_t i = 0; i < shape.faces(); ++i) {
        shape.visibility.push_back(
            {.back_mask = random.below(8) == 0 ? 0 : all_visible, .filtered = random.below(4) != 0});
    }
    return shape;
}

std::vector<Hit> hits_of_ray(const std::vector<RayHit>& all, std::size_t ray) {
    std::vector<Hit> hits;
    for (auto entry = std::ranges::lower_bound(all, ray, {}, &RayHit::ray);
         entry != all.end() && entry->ray == ray; ++entry) {
        hits.push_back(entry->hit);
    }
    return hits;
}

bool is_on(const Hit& hit, const Crossing& crossing) {
    return hit.face == crossing.face->face && hit.instance == crossing.face->instance;
}

/// Each certain crossing is there once, there is nothing else but doubtful ones, and they are in order.
bool are_all_crossings(const std::vector<Hit>& hits, const std::vector<Crossing>& expected) {
    const auto is_listed = [&](const Crossing& crossing) {
        const auto count =
            std::count_if(hits.begin(), hits.end(), [&](const Hit& hit) { return is_on(hit, crossing); });
        return count == 1 || (count == 0 && !crossing.certain);
    };
    const auto is_expected = [&](const Hit& hit) {
        return std::ranges::any_of(expected, [&](const Crossing& crossing) {
            return is_on(hit, crossing) &&
                   std::abs(hit.t - crossing.t) <= distance_bound * crossing.t + crossing.t_doubt;
        });
    };
    return std::ranges::all_of(expected, is_listed) && std::ranges::all_of(hits, is_expected) &&
           std::ranges::is_sorted(hits, {}, &Hit::t);
}

}  // namespace

TEST_CASE("All the hits of a ray agree with brute force, and a limit keeps the nearest", "[query]") {
    Random random(31);
    const std::size_t faces = GENERATE(0, 6, 400);
    const Shape shape = faces == 0 ? mixed_soup(random) : soup(faces, random);
    in_every_setting(shape, [&](const World& world) {
        const std::vector<Ray> rays = rays_at(world, budget(200), random);
        for (const Isa isa : supported_isas()) {
            std::vector<RayHit> all;
            std::vector<RayHit> nearest;
            std::vector<RayHit> alone;
            world.bvh.intersect_all(rays, all, {.isa = isa});
            world.bvh.intersect_all(rays, nearest, {.coherent = true, .isa = isa}, 2);
            REQUIRE(all.size() > rays.size() / 8);
            require_of_each(rays, std::vector<Hit>(rays.size()), [&](std::size_t i) {
                std::vector<Hit> hits = hits_of_ray(all, i);
                world.bvh.intersect_all({&rays[i], 1}, alone, {.isa = isa});
                const bool is_right =
                    are_all_crossings(hits, crossings(world.faces, rays[i])) && hits_of_ray(alone, 0) == hits;
                hits.resize(std::min<std::size_t>(hits.size(), 2));
                return is_right && hits_of_ray(nearest, i) == hits;
            });
        }
    });
}

TEST_CASE("Rays go through filtered faces up to the first other one", "[query]") {
    Random random(32);
    const Shape shape = mixed_soup(random);
    const std::size_t limit = GENERATE(std::size_t{1}, std::size_t{3}, no_hit_limit);
    const bool coherent = GENERATE(false, true);
    in_every_setting(shape, [&](const World& world) {
        const std::vector<Ray> rays = rays_at(world, budget(300), random);
        std::vector<RayHit> all;
        std::vector<RayHit> crossed;
        std::vector<Hit> ends(rays.size());
        world.bvh.intersect_all(rays, all);
        world.bvh.intersect_through(rays, ends, crossed, {.coherent = coherent}, limit);
        REQUIRE(!crossed.empty());
        require_of_each(rays, ends, [&](std::size_t i) {
            std::vector<Hit> hits = hits_of_ray(all, i);
            const auto opaque = std::ranges::find_if(
                hits, [&](const Hit& hit) { return !shape.visibility[hit.face].filtered; });
            const auto before = static_cast<std::size_t>(opaque - hits.begin());
            const Hit end = opaque != hits.end() && before < limit ? *opaque : Hit{};
            hits.resize(std::min(before, limit));
            return ends[i] == end && hits_of_ray(crossed, i) == hits;
        });
    });
}

TEST_CASE("A ray through the seams of stacked sheets crosses each once", "[query]") {
    Shape shape;
    for (int z = 0; z < 50; ++z) {
        shape.append(grid(4, z));
    }
    const std::vector<Ray> rays{ray_towards({2, 2, 60}, {2, 2, 0}),
                                ray_towards({1.5, 1.5, 60}, {1.5, 1.5, 0}),
                                ray_towards({1, 2.5, 60}, {1, 2.5, 0}), ray_towards({1, 1, -1}, {3, 3, 49})};
    std::vector<RayHit> hits;
    make_world(shape).bvh.intersect_all(rays, hits);
    CHECK(hits.size() == 50 * rays.size());
    CHECK_THROWS_AS(make_world(shape).bvh.intersect_all(rays, hits, {}, 0), std::invalid_argument);
}

TEST_CASE("A tree with another visibility gives the hits of one that was built with it", "[query]") {
    Random random(33);
    const Shape shape = mixed_soup(random);
    const World masked = make_world(shape);
    const World plain = make_world({shape.positions, shape.indices});
    const std::vector<Ray> rays = rays_at(plain, budget(500), random);
    on_every_route([&](const Route& route) {
        require_same_bits(rays, route.nearest(plain.bvh.with_visibility(shape.visibility), rays),
                          route.nearest(masked.bvh, rays));
        require_same_bits(rays, route.nearest(masked.bvh.with_visibility({}), rays),
                          route.nearest(plain.bvh, rays));
    });
    CHECK_THROWS_AS(plain.bvh.with_visibility(std::vector<FaceVisibility>(1)), std::invalid_argument);
    CHECK_THROWS_AS(assemble({{plain}}).bvh.with_visibility({}), std::invalid_argument);
}

}  // namespace raykiln::accel::test
