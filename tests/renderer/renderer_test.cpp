// The renderer's contract with its caller.

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <vector>

#include "paths/wavefront.h"
#include "pictures.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

std::string refusal_of(const Scene& scene, const RenderSettings& settings = {}) {
    try {
        Warnings warnings;
        const Renderer renderer(scene, settings, warnings);
    } catch (const Error& error) {
        return error.what();
    }
    return "accepted";
}

bool mentions(const std::string& text, const std::string& words) {
    return text.find(words) != std::string::npos;
}

}  // namespace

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
    Scene scene{.cameras = {{}}};
    add(scene, quad(V3f(0), {2, 0, 0}, {0, 2, 0}), emitter(Rgb(std::numeric_limits<float>::infinity())));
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

TEST_CASE("What cannot be rendered is refused with its cause", "[renderer]") {
    Scene scene = lamplit_room();
    CHECK(mentions(refusal_of(scene, {.isa = "mmx"}), "no instruction set \"mmx\""));
    CHECK(mentions(refusal_of(scene, {.size = {0, 1}}), "without pixels"));
    CHECK(mentions(refusal_of(scene, {.camera = {.eye = V3f(0)}}), "its own eye"));
    CHECK(mentions(refusal_of(scene, {.camera = {.up = {0, 0, 2}}}), "up vector"));
    CHECK(mentions(refusal_of(scene, {.camera = {.fov_degrees = 180}}), "field of view"));
    CHECK(mentions(refusal_of(scene, {.camera = {.lens_radius = 1, .focus_distance = 0}}), "focus distance"));

    Warnings warnings;
    const Renderer renderer(scene, settings_for(scene, 4), warnings);
    Film film({0, 0, 4, 4});
    Film too_wide({0, 0, 5, 4});
    CHECK_THROWS_AS(renderer.add_samples(too_wide, 0, 1), Error);
    CHECK_THROWS_AS(renderer.add_samples(film, 2, 1), Error);
    CHECK_THROWS_AS(renderer.add_samples(film, 0, max_samples + 1), Error);

    scene.meshes[1].triangles[0][2] = 4;
    CHECK(mentions(refusal_of(scene), "mesh 1 has a vertex number out of range"));
    scene.meshes[0].materials[0] = 99;
    CHECK(mentions(refusal_of(scene), "mesh 0 has a material"));
    scene.materials[0].roughness.texture = 0;
    CHECK(mentions(refusal_of(scene), "texture 0"));
}

TEST_CASE("Impossible materials and lights are repaired, with a warning", "[renderer]") {
    Scene scene{.root = {.lights = {AmbientLight{{1, 1, -1}}, PointLight{Rgb(NAN)}}}, .cameras = {{}}};
    add(scene, quad(V3f(0), {2, 0, 0}, {0, 2, 0}), matte({3, NAN, 1}));
    Warnings warnings;
    Film film({0, 0, 4, 4});
    Renderer(scene, settings_for(scene, 4), warnings).add_samples(film, 0, 8);
    check_every_pixel(film, {1, 0, 0}, 0);
    CHECK(warnings.lines().size() == 3);
}

TEST_CASE("Emitters too many to sample still light the scene", "[renderer]") {
    Scene scene{.groups = {{}}, .cameras = {{.fov_degrees = 1}}};
    add(scene, quad(V3f(0), {0.1F, 0, 0}, {0, 0.1F, 0}));
    add(scene, sphere(V3f(0), -2, 50), emitter(Rgb(1)), scene.groups.data());
    for (int i = 0; i < 220; ++i) {
        scene.root.placements.push_back({0, M44f().setTranslation(V3f(5.0F * static_cast<float>(i), 0, 0))});
    }
    Warnings warnings;
    const Stage stage(scene, settings_for(scene, 4), warnings);
    CHECK(stage.lights.locals.empty());
    CHECK(warnings.lines().size() == 1);
    Film film({0, 0, 4, 4});
    trace_samples(stage, film, 0, 16);
    check_every_pixel(film, Rgb(0.5F), 1e-5);
}

}  // namespace raykiln::test
