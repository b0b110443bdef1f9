#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <vector>

#include "contexts.h"
#include "pictures.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

int count_differing_pixels(const Film& part, const Film& whole) {
    int count = 0;
    for (int y = part.window().y0; y < part.window().y1; ++y) {
        for (int x = part.window().x0; x < part.window().x1; ++x) {
            count += part.at(x, y) == whole.at(x, y) ? 0 : 1;
        }
    }
    return count;
}

/// `ends` are those of consecutive ranges of samples.
Film render_divided(const RenderContext& context, const PixelWindow& window, int threads,
                    const std::vector<std::uint32_t>& ends) {
    const tbb::global_control more_than_the_cores(tbb::global_control::max_allowed_parallelism, threads);
    Film film(window);
    std::uint32_t first = 0;
    for (const std::uint32_t end : ends) {
        tbb::task_arena(threads).execute([&] { trace_samples(context, film, {first, end}); });
        first = end;
    }
    return film;
}

}  // namespace

TEST_CASE("Pixels do not depend on how the work is divided", "[same pixels]") {
    const accel::Isa isa = GENERATE(from_range(accel::supported_isas()));
    const std::uint64_t flatten_limit = GENERATE(std::uint64_t{0}, default_flatten_limit);
    CAPTURE(accel::name(isa), flatten_limit);
    Scene scene = medley();
    const Image sky{4, 2, 1, std::vector<float>{0, 0.3F, 5, 0, 0.1F, 0, 0, 1}};
    scene.root.lights.emplace_back(EnvironmentLight{.image = std::make_shared<Image>(sky)});
    const RenderContext context = context_for(
        scene, {.size = {93, 47}, .camera = scene.cameras[0], .isa = std::string(accel::name(isa))},
        flatten_limit);
    const Film whole = render_divided(context, {0, 0, 93, 47}, 1, {21});

    CHECK(count_differing_pixels(render_divided(context, whole.window(), 2, {21}), whole) == 0);
    CHECK(count_differing_pixels(render_divided(context, whole.window(), 7, {21}), whole) == 0);
    CHECK(count_differing_pixels(render_divided(context, {60, 30, 93, 47}, 2, {21}), whole) == 0);
    CHECK(count_differing_pixels(render_divided(context, {40, 25, 41, 26}, 1, {21}), whole) == 0);
    CHECK(count_differing_pixels(render_divided(context, whole.window(), 2, {1, 1, 8, 21}), whole) == 0);
}

TEST_CASE("Pixels with caustics and media do not depend on how the work is divided", "[same pixels]") {
    const accel::Isa isa = GENERATE(from_range(accel::supported_isas()));
    CAPTURE(accel::name(isa));
    Scene scene = medley();
    Material milk = glass();
    milk.scattering = {10, 20, 30};
    add(scene, box({0, 0.4F, 3}, V3f(0.4F)), milk);
    add(scene, box({0, 2.5F, 0}, {3, 0.01F, 3}), glass(0.1F));
    scene.fog = {.scattering = {0.01F, 0.02F, 0.03F}, .anisotropy = 0.5F};
    // Each has a context of its own, as another process would.
    const auto render_part = [&](const PixelWindow& window, int threads,
                                 const std::vector<std::uint32_t>& ends) {
        const RenderContext context = tbb::task_arena(threads).execute([&] {
            return context_for(
                scene, {.size = {45, 23}, .camera = scene.cameras[0], .isa = std::string(accel::name(isa))});
        });
        REQUIRE(context.caustics);
        return render_divided(context, window, threads, ends);
    };
    const Film whole = render_part({0, 0, 45, 23}, 1, {11});
    CHECK(count_differing_pixels(render_part(whole.window(), 2, {3, 6, 11}), whole) == 0);
    CHECK(count_differing_pixels(render_part({17, 9, 30, 23}, 2, {11}), whole) == 0);
}

TEST_CASE("A pixel whose samples span many waves takes them in order", "[same pixels]") {
    const Scene scene = medley();
    const RenderContext context = context_for(scene, settings_for(scene, 2));
    const Film whole = render_divided(context, {0, 0, 2, 2}, 1, {70000});
    CHECK(whole.at(1, 1).count == 70000);
    CHECK(count_differing_pixels(render_divided(context, whole.window(), 7, {999, 70000}), whole) == 0);
}

TEST_CASE("Another seed gives other noise over the same picture", "[same pixels]") {
    const Scene scene = lamplit_room();
    RenderSettings settings = settings_for(scene, 32);
    const Film first = render(scene, settings, 256);
    settings.seed = 1;
    const Film second = render(scene, settings, 256);
    CHECK(count_differing_pixels(first, second) > 1000);
    check_blocks(first, second, 0.04);
}

TEST_CASE("Instancing and flattening give the same picture", "[instances]") {
    const Scene scene = medley();
    // Paths take the same random numbers in both, but photons are aimed at the faces in another order.
    const bool has_photons = GENERATE(false, true);
    const auto render_with = [&](std::uint64_t flatten_limit, std::size_t instances) {
        RenderContext context = context_for(scene, settings_for(scene, 48), flatten_limit);
        if (!has_photons) {
            context.caustics.reset();
        }
        CHECK(context.geometry.instances().size() == instances);
        Film film({0, 0, 48, 48});
        trace_samples(context, film, {0, 128});
        return film;
    };
    // The ground and the placement that is squashed flat make one instance.
    check_blocks(render_with(0, 1 + 4 * 10), render_with(default_flatten_limit, 1),
                 has_photons ? 0.06 : 0.01);
}

}  // namespace raykiln::test
