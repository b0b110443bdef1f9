#include "raykiln/renderer/studio.h"

#include "pictures.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln {
namespace {

TEST_CASE("Only placed lights and placed emitters count as lighting", "[studio]") {
    const auto triangle_of = [](std::uint32_t material) {
        return Mesh{.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}},
                    .triangles = {{0, 1, 2}},
                    .materials = {material}};
    };
    Scene scene{.meshes = {triangle_of(0), triangle_of(1)},
                .materials = {Material{}, Material{.emission = {Rgb(0, 0, 1)}}},
                .groups = {Group{.meshes = {1}}, Group{.lights = {PointLight{}}}},
                .root = {.meshes = {0}}};
    CHECK_FALSE(has_lighting(scene));

    scene.root.placements = {{.group = GENERATE(0U, 1U)}};
    CHECK(has_lighting(scene));

    scene.emitters_are_decoration = true;
    CHECK(has_lighting(scene) == (scene.root.placements[0].group == 1));
}

Film studio_picture(Scene scene, const Camera& camera, std::uint32_t samples) {
    scene.cameras = {camera};
    add_studio_lights(scene, camera);
    return test::render(scene, test::settings_for(scene, 16), samples);
}

TEST_CASE("Studio lights are neutral, turn with the camera, and bring white to about 1", "[studio]") {
    Scene scene;
    test::add(scene, test::sphere(V3f(0), 1, 24), test::matte(Rgb(1)));
    const Film from_front = studio_picture(scene, {.eye = {0, 0, 3}, .ortho_height = 2}, 256);
    // The same camera after x, y, z become y, z, x, with a slanted up vector.
    test::check_blocks(studio_picture(scene, {.eye = {3, 0, 0}, .up = {3, 0, 2}, .ortho_height = 2}, 256),
                       from_front, 0.02);
    const Rgb toward_key = test::mean_of(from_front, {3, 3, 5, 5});
    test::check_color(toward_key, Rgb(toward_key.x), 1e-6);
    test::check_color(toward_key, Rgb(1), 0.15);
    CHECK(test::mean_of(from_front, {7, 13, 9, 15}).x < toward_key.x / 2);
}

TEST_CASE("The studio's backdrop is plain, however wide the view", "[studio]") {
    const float fov = GENERATE(20.0F, 90.0F, 150.0F);
    test::check_every_pixel(studio_picture({}, {.fov_degrees = fov}, 4), Rgb(0.16F), 1e-5);
}

TEST_CASE("Studio lights leave a scene its own environment", "[studio]") {
    Scene scene;
    set_environment(scene, {.image = std::make_shared<Image>(Image{1, 1, 1, std::vector{0.02F}})}, UpAxis::y);
    test::add(scene, test::sphere(V3f(0), 1, 8), test::matte(Rgb(1)));
    const Film film = studio_picture(scene, {.eye = {0, 0, 3}, .ortho_height = 2}, 64);
    test::check_color(test::mean_of(film, {0, 0, 1, 1}), Rgb(0.02F), 1e-5);
    test::check_color(test::mean_of(film, {3, 3, 5, 5}), Rgb(0.8F), 0.2);
}

}  // namespace
}  // namespace raykiln
