// An edit rebuilds only what it touches, and gives the pixels of a scene that is prepared afresh.

#include "contexts.h"
#include "pictures.h"
#include "raykiln/renderer/studio.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

Film picture_of(const PreparedScene& prepared) {
    Film film({0, 0, 16, 16});
    trace_samples(RenderContext(prepared, settings_for(prepared.scene(), 16)), film, {0, 4});
    return film;
}

bool have_same_pixels(const Film& a, const Film& b) {
    return std::ranges::equal(a.pixels(), b.pixels(), {}, &FilmPixel::mean, &FilmPixel::mean);
}

}  // namespace

TEST_CASE("Edits of materials, lights and movable placements build no mesh's tree", "[prepared]") {
    Scene scene = medley();
    scene.root.placements[0].movable = true;
    const std::uint64_t flatten_limit = GENERATE(std::uint64_t{0}, default_flatten_limit);
    PreparedScene prepared(scene, accel::best_isa(), flatten_limit);
    const Film before = picture_of(prepared);
    const std::size_t trees = prepared.trees_built();
    const Geometry* geometry = &prepared.geometry();

    SECTION("colours and emission") {
        for (Material& material : scene.materials) {
            material.emission.factor += Rgb(0.1F);
        }
        prepared.update({.materials = true});
        CHECK(&prepared.geometry() == geometry);
    }
    SECTION("opacity and sides") {
        for (Material& material : scene.materials) {
            material.alpha_mode = AlphaMode::blend;
            material.opacity.factor = 0.5F;
            material.visibility.back = false;
        }
        prepared.update({.materials = true});
    }
    SECTION("lights") {
        scene.root.lights = {PointLight{Rgb(9), {0, 3, 0}}, SunLight{}};
        prepared.update({.lights = true});
        CHECK(&prepared.geometry() == geometry);
    }
    SECTION("a move") {
        scene.root.placements[0].parent_from_group.translate(V3f(0.3F, 0.2F, 0));
        prepared.update({.placements = true});
    }
    CHECK(prepared.trees_built() == trees);
    CHECK(!have_same_pixels(picture_of(prepared), before));
    CHECK(have_same_pixels(picture_of(prepared),
                           picture_of(PreparedScene(scene, accel::best_isa(), flatten_limit))));
}

TEST_CASE("The studio turns with the camera, and is the one that add_studio_lights gives", "[prepared]") {
    Scene scene{.cameras = {{.eye = {1, 2, 3}}}};
    add(scene, sphere(V3f(0), 1, 8), metal(Rgb(1), 0.2F));
    PreparedScene prepared(scene);
    prepared.set_studio(Camera{});
    const EnvironmentMap* map = prepared.distant_lights().environment->map.get();
    prepared.set_studio(scene.cameras[0]);
    CHECK(prepared.distant_lights().environment->map.get() == map);

    Scene lit = scene;
    add_studio_lights(lit, lit.cameras[0]);
    CHECK(have_same_pixels(picture_of(prepared), picture_of(PreparedScene(lit))));
    prepared.set_studio(std::nullopt);
    CHECK(mean_of(picture_of(prepared)) == Rgb(0));
}

TEST_CASE("Light crosses any number of transparent faces", "[transmittance]") {
    constexpr int sheets = 70;
    constexpr float opacity = 0.02F;
    Scene scene{.root = {.lights = {SunLight{Rgb(pi_f)}}}, .cameras = {spot_camera({0, 100, 0.01F})}};
    add(scene, ground(1), matte(Rgb(1)));
    for (int i = 1; i <= sheets; ++i) {
        add(scene, quad({0, static_cast<float>(i), 0}, {1, 0, 0}, {0, 0, -1}),
            {.base_color = {Rgb(0)}, .alpha_mode = AlphaMode::blend, .opacity = {opacity}});
    }
    // Once on the way in, by chance, and once on the way to the sun.
    check_color(mean_radiance(scene, 512), Rgb(std::pow(1 - opacity, 2.0F * sheets)), 0.03);
}

}  // namespace raykiln::test
