// Whole renders against closed forms.

#include <cmath>
#include <numbers>

#include "contexts.h"
#include "pictures.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

/// The form factor from a point to a parallel square centred over it, at a height of its half side.
float square_form_factor() {
    return 2 * std::numbers::sqrt2_v<float> / pi_f * std::atan(1 / std::numbers::sqrt2_v<float>);
}

}  // namespace

TEST_CASE("White materials vanish in a white sky", "[furnace]") {
    const float roughness = GENERATE(0.0F, 0.05F, 0.2F, 0.5F, 0.8F, 1.0F);
    const float cosine = GENERATE(1.0F, 0.5F, 0.1F, 0.02F);
    const float metallic = GENERATE(0.0F, 0.5F, 1.0F);
    CAPTURE(roughness, cosine, metallic);
    const Material white{.base_color = {Rgb(1)},
                         .metallic = {metallic},
                         .roughness = {roughness},
                         .specular = {1},
                         .clearcoat = {1 - metallic},
                         .clearcoat_roughness = {roughness / 2}};
    const Camera camera = spot_camera({std::sqrt(1 - cosine * cosine), cosine, 0});
    check_color(mean_radiance(in_white_sky(ground(1), white, camera), 256), Rgb(1), 0.01);
}

TEST_CASE("Smooth balls vanish in a white sky, up to their rims", "[furnace]") {
    const Material material = GENERATE(glass(), metal(Rgb(1), 0), matte(Rgb(1)));
    CAPTURE(material.transmission.factor, material.metallic.factor);
    const Scene scene =
        in_white_sky(sphere(V3f(0), 1, 12), material, {.eye = {0, 1, 4}, .ortho_height = 2.1F});
    const Film film = render(scene, settings_for(scene, 32), 256);
    check_color(mean_of(film), Rgb(1), 0.01);
    check_every_pixel(film, Rgb(1), 0.1);
}

TEST_CASE("Glass of any roughness vanishes in a white sky", "[furnace]") {
    const float roughness = GENERATE(0.05F, 0.1F, 0.2F, 0.35F, 0.5F, 0.75F, 1.0F);
    const auto [ior, thin] = GENERATE(std::pair(1.1F, false), std::pair(1.5F, false), std::pair(2.4F, false),
                                      std::pair(1.5F, true));
    CAPTURE(roughness, ior, thin);
    Material material = glass(roughness);
    material.ior = {ior};
    material.thin = thin;
    const Scene scene =
        in_white_sky(sphere(V3f(0), 1, 32), material, {.eye = {0, 1, 4}, .ortho_height = 1.6F});
    check_color(mean_radiance(scene), Rgb(1), 0.02);
}

TEST_CASE("Inside an emitting box, each scattering adds a term of a geometric series", "[furnace]") {
    Scene scene{.cameras = {{.eye = {0.1F, 0.2F, 0.3F}}}};
    add(scene, box(V3f(0), V3f(-1)), {.base_color = {{0.2F, 0.5F, 0.9F}}, .emission = {Rgb(1)}});
    RenderSettings settings = settings_for(scene, 16);
    check_color(mean_of(render(scene, settings, 512)), {1.25F, 2, 10}, 0.01);
    settings.max_depth = 0;
    check_every_pixel(render(scene, settings, 1), Rgb(1), 0);
    settings.max_depth = 2;
    check_color(mean_of(render(scene, settings, 256)), {1.24F, 1.75F, 2.71F}, 0.005);
}

TEST_CASE("A glass slab reflects and transmits as Fresnel says", "[materials]") {
    // With all its inner reflections, a slab transmits (1 - R) / (1 + R). At Brewster's angle, R is half of
    // ((n^2 - 1) / (n^2 + 1))^2.
    const auto [eye, reflectance] =
        GENERATE(std::pair(V3f(0, 2, 0), 0.04F), std::pair(V3f(3, 2, 0), 25.0F / 338));
    Scene scene{.cameras = {spot_camera(eye)}};
    add(scene, box(V3f(0), {50, 0.1F, 50}), glass());
    add(scene, quad({0, -1, 0}, {50, 0, 0}, {0, 0, -50}), emitter(Rgb(1)));
    check_color(mean_radiance(scene), Rgb((1 - reflectance) / (1 + reflectance)), 0.002);
}

TEST_CASE("From inside glass, the sky is brighter by the index squared", "[materials]") {
    const Scene scene = in_white_sky(box(V3f(0), V3f(2)), glass(), spot_camera({0, 1, 0}));
    check_color(mean_radiance(scene), Rgb(2.25F), 0.002);
}

TEST_CASE("A highlight has the height of the GGX peak", "[materials]") {
    // Seen and lit from straight above, f = F D / 4, with D = 1 / (pi alpha^2).
    Scene scene{.root = {.lights = {SunLight{}}}, .cameras = {spot_camera({0, 1, 0})}};
    add(scene, ground(1),
        {.base_color = {Rgb(0)}, .roughness = {0.3F}, .specular = {1}, .specular_color = {{1, 2, 3}}});
    check_color(mean_radiance(scene, 1), Rgb(1, 2, 3) * (0.04F / (4 * pi_f * 0.0081F)), 0.003);
}

TEST_CASE("Paths end where no light is ever lost", "[roulette]") {
    Scene scene{.root = {.lights = {AmbientLight{}}}};
    SECTION("between perfect mirrors") {
        scene.cameras = {{.eye = {0.1F, 0.2F, 0.3F}}};
        add(scene, box(V3f(0), V3f(-1)), metal(Rgb(1), 0));
    }
    SECTION("in total internal reflection") {
        scene.cameras = {{.eye = V3f(0.5F), .look_at = {0, 0.01F, 0.02F}, .fov_degrees = 2}};
        add(scene, box(V3f(0), V3f(1)), glass());
    }
    check_every_pixel(render(scene, settings_for(scene, 8), 64), Rgb(0), 0);
}

TEST_CASE("Roulette in the sun's shade saves rays and loses no light, even of a beam that it overlooks",
          "[roulette]") {
    // The sun falls through a slit that is narrower than a cell of the map. The ball makes the scene large.
    Scene scene{.root = {.lights = {SunLight{}}},
                .cameras = {{.eye = {0, 0.5F, 0}, .look_at = {0, 1, 0}, .up = {0, 0, 1}, .fov_degrees = 90}}};
    add(scene, ground(2));
    add(scene, quad({-1.01F, 1, 0}, {1, 0, 0}, {0, 0, 2}));
    add(scene, quad({1.01F, 1, 0}, {1, 0, 0}, {0, 0, 2}));
    add(scene, sphere({0, -9, 0}, 1, 100));
    add(scene, quad({0, -12, 0}, {9, 0, 0}, {0, 0, 9}));
    RenderSettings settings = settings_for(scene, 16);
    settings.max_depth = 2;
    RenderContext context = context_for(scene, settings);
    Film with_map({0, 0, 16, 16});
    Film without = with_map;
    const std::uint64_t fewer = trace_samples(context, with_map, {0, 8192}).shadow_rays;
    context.sun_shadow_map = nullptr;
    CHECK(fewer < trace_samples(context, without, {0, 8192}).shadow_rays / 3);
    CHECK(mean_of(without).x > 0);
    check_color(mean_of(with_map), mean_of(without), 0.08);
}

TEST_CASE("Suns of any width give their irradiance", "[lights]") {
    const float diameter = GENERATE(0.0F, 1e-4F, 0.01F, 5.0F, 90.0F, 180.0F);
    CAPTURE(diameter);
    Scene scene{.cameras = {spot_camera({1, 1, 0})}};
    scene.root.lights = {SunLight{{1, 2, 3}, {0, -1, 0}, diameter},
                         SunLight{Rgb(2), {std::sqrt(3.0F), -1, 0}, 20}, SunLight{Rgb(50), {0, 1, 0}, 20}};
    add(scene, ground(1), matte(Rgb(1)));
    check_color(mean_radiance(scene), Rgb(2, 3, 4) / pi_f, 0.003);
}

TEST_CASE("Local lights of very different power add up", "[lights]") {
    Scene scene{.cameras = {spot_camera({1, 0.5F, 0})}};
    add(scene, ground(1), matte(Rgb(1)));
    add(scene, quad({0, 1, 0}, {1, 0, 0}, {0, 0, 1}), emitter({3, 0, 0}));
    scene.root.lights = {PointLight{{0, 0.01F, 0}, {0, 0.5F, 0}},
                         SpotLight{{0, 0, 1}, {0, 0.25F, 0}, {0, -1, 0}, 30, 30},
                         SpotLight{Rgb(5), {0, 0.25F, 0}, {1, 0, 0}, 30, 60}};
    check_color(mean_radiance(scene, 8192), {3 * square_form_factor(), 0.04F / pi_f, 16 / pi_f}, 0.01);
}

TEST_CASE("A textured emitter lights by its texture, from its front, mirrored or not", "[lights]") {
    const float mirror = GENERATE(1.0F, -1.0F);
    const float facing = GENERATE(1.0F, -1.0F);
    Scene scene{.textures = {CheckerTexture{{2, 0, 1}, {0, 4, 1}, {2, 2}}},
                .cameras = {spot_camera({1, 0.5F, 0})}};
    add(scene, ground(1), matte(Rgb(1)));
    add(scene, quad({0, 1, 0}, {1, 0, 0}, {0, 0, facing}), {.base_color = {Rgb(0)}, .emission = {Rgb(1), 0}});
    transform(scene, M44f().setScale(V3f(mirror, 1, 1)));
    check_color(mean_radiance(scene), Rgb(1, 2, 1) * (facing > 0 ? square_form_factor() : 0), 0.01);
}

TEST_CASE("Light sampling and BSDF sampling agree", "[lights]") {
    // An emitting box about the scene is sampled as a light, and a sky is not.
    const Material material = GENERATE(
        metal({0.9F, 0.6F, 0.3F}, 0.5F), glass(0.6F),
        Material{.metallic = {0.3F}, .roughness = {0.3F}, .specular = {1}, .transmission = {0.4F}},
        Material{.roughness = {0}, .specular = {1}},
        Material{.clearcoat = {1}, .clearcoat_roughness = {0.3F}},
        Material{.roughness = {0}, .specular = {1}, .transmission = {0.7F}, .thin = true, .clearcoat = {1}},
        Material{.roughness = {0.2F}, .transmission = {0.7F}, .thin = true},
        Material{.roughness = {0.6F}, .transmission = {1}, .thin = true});
    const Camera camera{.eye = {0, 1, 2}, .ortho_height = 1.4F};
    Scene enclosed{.cameras = {camera}};
    add(enclosed, sphere(V3f(0), 1, 8), material);
    add(enclosed, box(V3f(0), V3f(-3)), emitter(Rgb(1)));
    check_color(mean_radiance(enclosed, 2048),
                mean_radiance(in_white_sky(sphere(V3f(0), 1, 8), material, camera), 2048), 0.01);
}

}  // namespace raykiln::test
