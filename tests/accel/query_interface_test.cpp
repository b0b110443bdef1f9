// Bad arguments, ownership, threads and statistics.

#include <tbb/task_arena.h>

#include <algorithm>
#include <ctime>
#include <future>
#include <limits>
#include <stdexcept>
#include <thread>

#include "harness.h"

namespace raykiln::accel::test {
namespace {

double processor_seconds(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

}  // namespace

TEST_CASE("A malformed mesh is refused", "[query]") {
    const std::vector<float> positions{0, 0, 0, 1, 0, 0, 0, 1, 0};
    using Indices = std::vector<std::uint32_t>;
    CHECK_NOTHROW(Bvh(positions, Indices{0, 1, 2}));
    CHECK_THROWS_AS(Bvh(positions, Indices{0, 1, 3}), std::invalid_argument);
    CHECK_THROWS_AS(Bvh(positions, Indices{0, 1, 2, no_id, 1, 2}), std::invalid_argument);
    CHECK_THROWS_AS(Bvh(positions, Indices{0, 1, 2, 0}), std::invalid_argument);
    CHECK_THROWS_AS(Bvh({}, Indices{0, 0, 0}), std::invalid_argument);
    CHECK_THROWS_AS(Bvh(std::span(positions).first(8), Indices{0, 1, 1}), std::invalid_argument);

    const std::vector<FaceVisibility> two(2);
    CHECK_THROWS_AS(Bvh(positions, Indices{0, 1, 2}, {.visibility = two}), std::invalid_argument);

    std::vector<float> vast = positions;
    vast[3] = max_coordinate;
    CHECK_NOTHROW(Bvh(vast, Indices{0, 1, 2}));
    vast[3] = -2 * max_coordinate;
    CHECK_THROWS_AS(Bvh(vast, Indices{0, 1, 2}), std::invalid_argument);
}

TEST_CASE("A transform that is singular, extreme or not finite is refused", "[query]") {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    constexpr double infinity = std::numeric_limits<double>::infinity();
    const Bvh mesh = make_world(grid(1, 0)).bvh;
    const std::vector<Transform> transforms{{},
                                            {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 0, 0}}},
                                            {{{1, 2, 3, 0}, {4, 5, 6, 0}, {7, 8, 9, 0}}},
                                            {{{1, 0, 0, 0}, {0, nan, 0, 0}, {0, 0, 1, 0}}},
                                            {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1e-12F, 0}}},
                                            {{{1e12F, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
                                            translation({nan, 0, 0}),
                                            translation({0, infinity, 0}),
                                            translation({0, 0, 4 * max_coordinate})};
    for (const Transform& transform : transforms) {
        CAPTURE(transform);
        CHECK_THROWS_AS(Bvh(std::vector<Instance>{{mesh}, {mesh, transform}}), std::invalid_argument);
    }
}

TEST_CASE("A ray that is out of bounds is refused, wherever it is in its batch", "[query]") {
    const Ray good{.origin = {0.5F, 0.25F, 1}, .direction = {0.1F, 0.1F, -1}};
    std::vector<Ray> bad(3, good);
    bad[0].t_min = -1e-30F;
    bad[1].t_min = -std::numeric_limits<float>::infinity();
    bad[2].origin[1] = -2 * max_coordinate;
    in_every_setting(grid(1, 0), [&](const World& world) {
        on_every_route([&](const Route& route) {
            for (const Ray& ray : bad) {
                for (const std::size_t place : {0, 77, 130}) {
                    CAPTURE(ray.t_min, place);
                    std::vector<Ray> rays(131, good);
                    rays[place] = ray;
                    CHECK_THROWS_AS(route.nearest(world.bvh, rays), std::invalid_argument);
                    CHECK_THROWS_AS(route.blocked(world.bvh, rays), std::invalid_argument);
                }
            }
        });
    });
}

TEST_CASE("Rays along an axis from the largest coordinate meet a face right up to its edges", "[query]") {
    const float distance = GENERATE(0x1p50F, 0x1p55F, max_coordinate);
    const float zero = GENERATE(0.0F, -0.0F);
    CAPTURE(distance, zero);
    std::vector<Ray> rays;
    for (const float x : {0x1p-24F, 0.5F, 0.875F, 1 - 0x1p-24F}) {
        for (const float y : {0x1p-24F, 0.25F, 1 - 0x1p-24F}) {
            rays.insert(rays.end(), bundle_size, {.origin = {x, y, distance}, .direction = {zero, zero, -1}});
        }
    }
    const World mesh = make_world(grid(1, 0));
    for (const World& world : {mesh, assemble({{mesh}})}) {
        cast_everywhere(world.bvh, rays, {}, [&](const std::vector<Hit>& hits) {
            require_of_each(rays, hits, [&](std::size_t i) { return hits[i].t == distance; });
        });
    }
}

TEST_CASE("A tree that has been moved from is refused", "[query]") {
    std::vector<Instance> instances{{make_world(grid(1, 0)).bvh}};
    const Bvh taken = std::move(instances[0].bvh);
    CHECK(taken.statistics().triangles == 2);
    CHECK_THROWS_AS(instances[0].bvh.intersect(Ray{}), std::invalid_argument);
    CHECK_THROWS_AS(instances[0].bvh.occluded(Ray{}), std::invalid_argument);
    CHECK_THROWS_AS(instances[0].bvh.statistics(), std::invalid_argument);
    CHECK_THROWS_AS(Bvh(instances), std::invalid_argument);
}

TEST_CASE("Results need one place for each ray", "[query]") {
    const Bvh bvh = make_world(grid(1, 0)).bvh;
    const std::vector<Ray> rays(2);
    for (const std::size_t size : {0, 1, 3}) {
        std::vector<Hit> hits(size);
        std::vector<std::uint8_t> blocked(size);
        CHECK_THROWS_AS(bvh.intersect(rays, hits), std::invalid_argument);
        CHECK_THROWS_AS(bvh.occluded(rays, blocked), std::invalid_argument);
    }
}

TEST_CASE("An instruction set that the processor lacks is refused", "[query]") {
    const std::vector<Isa> supported = supported_isas();
    CHECK(supported.front() == best_isa());
    CHECK(supported.back() == Isa::portable);

    const Bvh bvh = make_world(grid(1, 0)).bvh;
    const std::vector<Ray> rays{{.direction = {0, 0, 1}}};
    // The last is one that every processor lacks.
    for (const Isa isa : {Isa::avx2, Isa::avx512, static_cast<Isa>(3)}) {
        if (std::ranges::count(supported, isa) == 0) {
            for (const Kernel kernel : kernels) {
                CHECK_THROWS_AS((Route{isa, kernel}.nearest(bvh, rays)), std::invalid_argument);
                CHECK_THROWS_AS((Route{isa, kernel}.blocked(bvh, rays)), std::invalid_argument);
            }
        }
    }
}

TEST_CASE("A tree copies the caller's arrays unless it is told to borrow them", "[query]") {
    Random random(30);
    Shape shape = sphere({}, 1, 16);
    shape.visibility.assign(shape.faces(), {.front_mask = 0});
    const World world = make_world(shape);
    const Bvh borrower(shape.positions, shape.indices,
                       {.visibility = shape.visibility, .borrow_arrays = true});
    CHECK(world.bvh.statistics().bytes >= borrower.statistics().bytes +
                                              std::span(shape.positions).size_bytes() +
                                              std::span(shape.indices).size_bytes());

    // Rays at edges are the ones that need the original vertices.
    const std::vector<Ray> rays = rays_at_seams(world.faces, 500, random);
    const Route route{best_isa(), Kernel::batch};
    const std::vector<Hit> expected = route.nearest(borrower, rays);
    CHECK(std::ranges::count(expected, Hit{}) == 0);
    std::ranges::fill(shape.positions, 0);
    std::ranges::fill(shape.indices, 0);
    std::ranges::fill(shape.visibility, FaceVisibility{0, 0});
    require_same_bits(rays, route.nearest(world.bvh, rays), expected);
}

TEST_CASE("Many threads build and query at once", "[query]") {
    Random random(31);
    const Shape shape = soup(1000, random);
    const World mesh = make_world(shape);
    const World world = assemble({{mesh}, {mesh, translation({0.5, 0, 0})}});
    const std::vector<Ray> rays = rays_at(world, budget(2000), random);
    on_every_route([&](const Route& route) {
        const std::vector<Hit> expected = route.nearest(world.bvh, rays);
        std::vector<std::future<std::vector<Hit>>> threads(8);
        for (std::size_t i = 0; i < threads.size(); ++i) {
            threads[i] = std::async(std::launch::async, [&, i] {
                const bool builds = i % 4 == 0;
                return route.nearest(
                    builds ? assemble({{make_world(shape)}, {mesh, translation({0.5, 0, 0})}}).bvh
                           : world.bvh,
                    rays);
            });
        }
        for (auto& thread : threads) {
            require_same_bits(rays, thread.get(), expected);
        }
    });
}

TEST_CASE("Building stays in the caller's arena", "[query]") {
    const Shape shape = sphere({}, 1, 180);
    const double process_before = processor_seconds(CLOCK_PROCESS_CPUTIME_ID);
    const double thread_before = processor_seconds(CLOCK_THREAD_CPUTIME_ID);
    tbb::task_arena(1).execute([&] { std::ignore = Bvh(shape.positions, shape.indices); });
    const double by_process = processor_seconds(CLOCK_PROCESS_CPUTIME_ID) - process_before;
    const double by_thread = processor_seconds(CLOCK_THREAD_CPUTIME_ID) - thread_before;
    // A second thread would have done about half of the work.
    CHECK(by_thread > 0.8 * by_process);
}

TEST_CASE("A query stays on the calling thread", "[query]") {
    Shape shape = grid(1, 0);
    shape.visibility.assign(2, {.filtered = true});
    const Bvh bvh = make_world(shape).bvh;
    const std::vector<Ray> rays(budget(20'000), ray_towards({0, 0, 1}, {0.75, 0.25, 0}));
    const HitFilter on_this_thread = [caller = std::this_thread::get_id()](std::size_t, const Hit&) {
        return std::this_thread::get_id() == caller;
    };
    cast_everywhere(bvh, rays, on_this_thread,
                    [](const std::vector<Hit>& hits) { CHECK(std::ranges::count(hits, Hit{}) == 0); });
}

TEST_CASE("Statistics describe the tree, and count a shared mesh once", "[query]") {
    const World mesh = make_world(sphere({}, 1, 32));
    const Statistics plain = mesh.bvh.statistics();
    CHECK(plain.triangles == mesh.faces.size());
    CHECK(plain.instances == 0);
    // Leaves hold up to 4 triangles and nodes up to 8 children, in 256 bytes each.
    CHECK(4 * plain.leaves >= plain.triangles);
    CHECK(8 * plain.nodes >= plain.leaves + plain.nodes - 1);
    CHECK(std::pow(8.0, plain.depth) >= static_cast<double>(plain.leaves));
    CHECK(plain.depth < 10);
    CHECK(plain.sah_cost > 1);
    CHECK(plain.sah_cost < 30);
    CHECK(plain.bytes >= 256 * (plain.nodes + plain.leaves));

    std::vector<Instance> instances;
    instances.reserve(100);
    for (int i = 0; i < 100; ++i) {
        instances.push_back({mesh.bvh, translation({3.0 * i, 0, 0})});
    }
    const Statistics placed = Bvh(instances).statistics();
    CHECK(placed.triangles == plain.triangles);
    CHECK(placed.instances == 100);
    CHECK(placed.depth > plain.depth);
    CHECK(placed.bytes > plain.bytes);
    CHECK(placed.bytes < 2 * plain.bytes);
}

TEST_CASE("The SAH cost of instances includes their meshes", "[query]") {
    const Bvh ball = make_world(sphere({}, 1, 16)).bvh;
    const Bvh nothing = make_world({}).bvh;
    const Transform turned_and_tripled{{{0, 3, 0, 100}, {0, 0, 3, 0}, {3, 0, 0, 0}}};
    const std::vector<Instance> instances{
        {ball}, {ball, turned_and_tripled}, {ball, identity_transform, 0}, {nothing}};
    // Cubes of side 2 and 6 in a box of 104 x 6 x 6. Entering an instance counts as a leaf.
    const double chance = (3 * 4 + 3 * 36) / (2 * 104 * 6 + 36.0);
    const double expected = 1 + chance * (1 + ball.statistics().sah_cost);
    CHECK(std::abs(Bvh(instances).statistics().sah_cost - expected) < 1e-3);
    CHECK(Bvh(std::span(instances).last(2)).statistics().sah_cost == 1);
}

}  // namespace raykiln::accel::test
