// Thin glass, absorption and clearcoat against closed forms.

#include <cmath>

#include "pictures.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {

TEST_CASE("A sheet of glass reflects by Fresnel, and tints the rest without bending it", "[materials]") {
    const auto [eye, reflectance] =
        GENERATE(std::pair(V3f(0, 2, 0), 0.04F), std::pair(V3f(3, 2, 0), 25.0F / 338));
    const float side = GENERATE(1.0F, -1.0F);
    Scene scene{.cameras = {spot_camera(eye)}};
    add(scene, quad(V3f(0), {1, 0, 0}, {0, 0, side}),
        {.base_color = {{0.5F, 0, 0}}, .roughness = {0}, .transmission = {1}, .thin = true});
    add(scene, quad(-eye, {0.01F, 0, 0}, {0, 0, -0.01F}), emitter({1, 0, 0}));
    add(scene, quad({0, 3, 0}, {50, 0, 0}, {0, 0, 50}), emitter({0, 1, 0}));
    check_color(mean_radiance(scene), {0.5F * (1 - reflectance), reflectance, 0}, 0, 0.001);
}

TEST_CASE("A lamp behind a pane lights the floor", "[materials]") {
    Scene scene{.root = {.lights = {PointLight{Rgb(4 * pi_f), {0, 2, 0}}}},
                .cameras = {spot_camera({1, 0.5F, 0})}};
    add(scene, ground(0.01F), matte(Rgb(1)));
    add(scene, quad({0, 1, 0}, {1, 0, 0}, {0, 0, 1}),
        {.base_color = {{1, 0.5F, 0}}, .roughness = {0}, .transmission = {1}, .thin = true});
    check_color(mean_radiance(scene, 16), Rgb(1, 0.5F, 0) * 0.96F, 0.001);
}

TEST_CASE("A solid absorbs by Beer's law, up to whatever lies inside it", "[materials]") {
    const Material smoke{
        .base_color = {Rgb(1)}, .roughness = {0}, .ior = {1}, .transmission = {1}, .absorption = {0, 1, 3}};
    Scene scene = in_white_sky(box(V3f(0), {9, 0.5F, 9}), smoke, spot_camera({0, 2, 0}));
    float depth = 1;
    SECTION("through it") {}
    SECTION("to a lamp inside") {
        add(scene, ground(1), emitter(Rgb(1)));
        depth = 0.5F;
    }
    SECTION("to a lamp beyond") { add(scene, quad({0, -5, 0}, {1, 0, 0}, {0, 0, -1}), emitter(Rgb(1))); }
    SECTION("from inside") {
        scene.cameras = {spot_camera({0, 0.25F, 0})};
        depth = 0.75F;
    }
    check_color(mean_radiance(scene, 64), {1, std::exp(-depth), std::exp(-3 * depth)}, 0.001);
}

TEST_CASE("A clearcoat has its own highlight, and dims what is under it", "[materials]") {
    // Seen and lit from straight above, f = F D / 4, with D = 1 / (pi alpha^2).
    Scene scene{.root = {.lights = {SunLight{}}}, .cameras = {spot_camera({0, 1, 0})}};
    add(scene, ground(1), {.base_color = {{1, 0, 0}}, .clearcoat = {0.5F}, .clearcoat_roughness = {0.3F}});
    check_color(mean_radiance(scene, 1), Rgb(0.02F / (4 * pi_f * 0.0081F)) + Rgb(0.98F / pi_f, 0, 0), 0.003);
}

TEST_CASE("A clearcoat follows its own normal map, not that of the base", "[materials]") {
    // The map tilts the normal by 45 degrees, so that it mirrors the lamp to the camera.
    Scene scene{.textures = {RampTexture{{1, 0.5F, 1}, {1, 0.5F, 1}}}, .cameras = {spot_camera({1, 2, 0})}};
    add(scene, ground(1), {.base_color = {Rgb(0)}, .clearcoat = {1}, .normal_map = {1, 0}});
    add(scene, quad({4, 2, 0}, {0, 0, 0.1F}, {0, 0.1F, 0}), emitter(Rgb(1)));
    check_color(mean_radiance(scene, 4), Rgb(0), 0);
    std::swap(scene.materials[0].normal_map, scene.materials[0].clearcoat_normal_map);
    check_color(mean_radiance(scene, 256), Rgb(0.04F), 0.01);
}

}  // namespace raykiln::test
