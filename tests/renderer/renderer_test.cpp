// The renderer's contract with its caller.

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <vector>

#include "contexts.h"
#include "pictures.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {

TEST_CASE("An empty scene shows its sky", "[renderer]") {
    Scene scene{.cameras = {{}}};
    check_every_pixel(render(scene, settings_for(scene, 5), 3), Rgb(0), 0);
    scene.root.lights = {AmbientLight{{1, 2, 3}}, AmbientLight{}};
    check_every_pixel(render(scene, settings_for(scene, 5), 3), {2, 3, 4}, 0);
}

TEST_CASE("A transparent render holds coverage, and no sky behind the scene", "[renderer]") {
    Scene scene{.root = {.lights = {AmbientLight{}}}, .cameras = {{.ortho_height = 3}}};
    add(scene, quad({-2, 0, 0}, {2, 0, 0}, {0, 2, 0}));
    RenderSettings settings = settings_for(scene, 3);
    CHECK(render(scene, settings, 64).at(2, 1).mean == std::array<float, 4>{1, 1, 1, 1});
    settings.transparent = true;
    const Film film = render(scene, settings, 64);
    CHECK(film.at(0, 1).mean == std::array<float, 4>{0.5F, 0.5F, 0.5F, 1});
    CHECK(film.at(1, 1).mean[0] == Approx(0.25));
    CHECK(film.at(1, 1).mean[3] == Approx(0.5));
    CHECK(film.at(2, 1).mean == std::array<float, 4>{});
}

TEST_CASE("Samples that are not finite are counted, and black", "[renderer]") {
    Scene scene{.textures = {RampTexture{Rgb(1e30F), Rgb(1e30F)}}, .cameras = {{}}};
    add(scene, quad(V3f(0), {2, 0, 0}, {0, 2, 0}), {.base_color = {Rgb(0)}, .emission = {Rgb(1e30F), 0}});
    Warnings warnings;
    Film film({0, 0, 4, 4});
    const RenderStatistics statistics =
        Renderer(scene, settings_for(scene, 4), warnings).add_samples(film, 0, 8);
    CHECK(statistics.samples == 128);
    CHECK(statistics.path_rays == 128);
    CHECK(statistics.bad_samples == 128);
    CHECK(film.at(1, 1) == FilmPixel{.mean = {0, 0, 0, 1}, .count = 8});
}

TEST_CASE("Progress rises to 1, and an exception from it stops the render", "[renderer]") {
    const Scene scene = lamplit_room();
    Warnings warnings;
    const Renderer renderer(scene, settings_for(scene, 32), warnings);
    Film film({0, 0, 32, 32});
    std::vector<double> shares;
    renderer.add_samples(film, 0, 32, [&](double share) { shares.push_back(share); });
    REQUIRE(shares.size() > 10);
    CHECK(std::is_sorted(shares.begin(), shares.end()));
    CHECK(shares.back() == 1);
    CHECK_THROWS_AS(
        renderer.add_samples(film, 32, max_samples, [](double) { throw std::range_error("stop"); }),
        std::range_error);
}

TEST_CASE("A base colour above 1 is clamped, with a warning", "[renderer]") {
    const Scene scene = in_white_sky(quad(V3f(0), {2, 0, 0}, {0, 2, 0}), matte({3, 0, 1}), {});
    Warnings warnings;
    Film film({0, 0, 4, 4});
    Renderer(scene, settings_for(scene, 4), warnings).add_samples(film, 0, 8);
    check_every_pixel(film, {1, 0, 1}, 0);
    CHECK(warnings.lines().size() == 1);
}

TEST_CASE("A renderer made from another gives the pixels and warnings of a fresh one", "[renderer]") {
    Scene scene = medley();
    scene.materials[0].base_color.factor.x = 2;
    const RenderSettings settings = settings_for(scene, 24);
    Warnings fresh;
    std::optional<Renderer> first(std::in_place, scene, RenderSettings{.size = {3, 2}}, fresh);
    Warnings shared;
    const Renderer second(*first, settings, shared);
    first.reset();

    Film film({0, 0, 24, 24});
    second.add_samples(film, 0, 4);
    CHECK(film == render(scene, settings, 4));
    CHECK(shared.lines() == fresh.lines());
    CHECK(shared.lines().size() == 1);
    CHECK_THROWS_AS(Renderer(second, {.size = {0, 0}}, shared), Error);
}

TEST_CASE("Emitters too many to sample still light the scene", "[renderer]") {
    Scene scene{.groups = {{}}, .cameras = {{.fov_degrees = 1}}};
    add(scene, quad(V3f(0), {0.1F, 0, 0}, {0, 0.1F, 0}));
    add(scene, sphere(V3f(0), -2, 50), emitter(Rgb(1)), scene.groups.data());
    for (int i = 0; i < 220; ++i) {
        scene.root.placements.push_back({0, M44f().setTranslation(V3f(5.0F * static_cast<float>(i), 0, 0))});
    }
    Warnings warnings;
    const RenderContext context = context_for(scene, settings_for(scene, 4));
    CHECK(context.local_lights.lights.empty());
    context.prepared.report(warnings);
    CHECK(warnings.lines().size() == 1);
    Film film({0, 0, 4, 4});
    trace_samples(context, film, {0, 16});
    check_every_pixel(film, Rgb(0.5F), 1e-5);
}

}  // namespace raykiln::test
