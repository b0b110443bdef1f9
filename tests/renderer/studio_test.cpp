#include "raykiln/renderer/studio.h"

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

TEST_CASE("Studio lights are neutral, and turn with the camera", "[studio]") {
    Scene from_front;
    add_studio_lights(from_front, {.eye = {0, 0, 1}, .up = {0, 1, 0}});
    // The same camera after x, y, z become y, z, x; and tiny, with a slanted up vector.
    Scene turned;
    add_studio_lights(turned, {.eye = {1e-30F, 0, 0}, .up = {3, 0, 2}});

    REQUIRE(from_front.root.lights.size() == 4);
    CHECK(std::holds_alternative<AmbientLight>(from_front.root.lights[0]));
    for (std::size_t i = 1; i < 4; ++i) {
        const auto& lamp = std::get<SunLight>(from_front.root.lights[i]);
        const V3f& d = lamp.direction;
        CHECK(std::get<SunLight>(turned.root.lights[i]).direction == V3f(d.z, d.x, d.y));
        CHECK(lamp.irradiance == Rgb(lamp.irradiance.x));
    }
}

}  // namespace
}  // namespace raykiln
