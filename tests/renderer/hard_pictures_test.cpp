// Scenes that have broken other ray tracers.

#include <cmath>
#include <numbers>

#include "contexts.h"
#include "pictures.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

/// To be instanced, the meshes are placed once more, out of sight.
Film render_placed(Scene scene, const M44f& matrix, bool instanced, std::uint32_t samples) {
    transform(scene, matrix);
    if (instanced) {
        scene.groups.push_back({.meshes = scene.groups[0].meshes});
        scene.root.placements.push_back({1, M44f().setTranslation(V3f(0, -1e4F, 0)) * matrix});
    }
    const RenderContext context = context_for(scene, settings_for(scene, 32), 0);
    REQUIRE(context.geometry.instances()[0].transform.has_value() == instanced);
    Film film({0, 0, 32, 32});
    CHECK(trace_samples(context, film, {0, samples}).bad_samples == 0);
    return film;
}

}  // namespace

TEST_CASE("A scene gives the same picture at any scale", "[hard]") {
    const bool instanced = GENERATE(false, true);
    const Film expected = render_placed(lamplit_room(), M44f(), instanced, 64);
    for (const float scale : {1e-8F, 0.001F, 10000.0F, 1e8F}) {
        CAPTURE(instanced, scale);
        check_blocks(render_placed(lamplit_room(), M44f().setScale(scale), instanced, 64), expected, 0.005);
    }
}

TEST_CASE("A sunlit plane does not shadow itself, seen from afar or moved far", "[hard]") {
    const float distance = GENERATE(10.0F, 1e5F);
    const float shift = GENERATE(0.0F, 1e5F);
    const bool instanced = GENERATE(false, true);
    CAPTURE(distance, shift, instanced);
    const V3f right(600, 0, 800);
    const V3f up(640, 600, -480);
    const V3f normal = right.cross(up).normalized();
    Scene scene{.cameras = {{.eye = V3f(0, 0.6F, 0.8F) * distance, .fov_degrees = 100 / distance}}};
    add(scene, quad(V3f(0), right, up));
    const V3f toward_sun = (normal * 0.1F + right.normalized() * std::sqrt(0.99F));
    scene.root.lights = {SunLight{Rgb(2), -toward_sun}};
    const Film film = render_placed(scene, M44f().setTranslation(V3f(1, -0.7F, 0.9F) * shift), instanced, 16);
    check_every_pixel(film, Rgb(0.1F / std::numbers::pi_v<float>), 0.001);
}

TEST_CASE("A ball is seen inside a glass shell that all but touches it", "[hard]") {
    Scene scene{.root = {.lights = {AmbientLight{}}}, .cameras = {{.eye = {0, 1, 4}, .ortho_height = 1}}};
    add(scene, sphere(V3f(0), 1, 24), matte({1, 0, 0}));
    add(scene, sphere(V3f(0), 1.00004F, 24), glass());
    check_color(mean_of(render_placed(scene, M44f(), GENERATE(false, true), 64)), {1, 0.04F, 0.04F}, 0.03,
                0.002);
}

TEST_CASE("No light enters a sealed room, even at its corners", "[hard]") {
    Scene scene{.root = {.lights = {AmbientLight{}, SunLight{Rgb(1), {1, -1, 1}, 10},
                                    PointLight{Rgb(1), {-2, 0, 0}}}},
                .cameras = {{.eye = V3f(0.99F), .look_at = V3f(1), .fov_degrees = GENERATE(0.01F, 90.0F)}}};
    add(scene, box(V3f(0), V3f(-1)), matte(Rgb(0.9F)));
    const M44f matrix =
        M44f().setAxisAngle(V3f(1, 2, 3), 0.7F) * M44f().setTranslation(V3f(GENERATE(0.0F, 300.0F)));
    check_every_pixel(render_placed(scene, matrix, GENERATE(false, true), 32), Rgb(0), 0);
}

TEST_CASE("An emitter with slivers and empty faces in the plane of the floor gives finite pixels", "[hard]") {
    Scene scene{.cameras = {{.eye = {0, 2, 3}}}};
    add(scene, ground(2));
    add(scene, sphere({0, 0.6F, 0}, 0.4F, 6));
    add(scene,
        {.positions = {{-1, 0, 0}, {1, 0, 0}, {0, 0, -1e-7F}, {0, 0, -1}},
         .triangles = {{0, 1, 2}, {0, 1, 1}, {0, 0, 0}, {0, 1, 3}}},
        emitter(Rgb(5)));
    const float mean = mean_of(render(scene, settings_for(scene, 32), 64)).x;
    CHECK(mean > 0);
    CHECK(mean < 5);
}

TEST_CASE("With a glass ball and a tiny bright light, the error falls as samples are added", "[hard]") {
    Scene scene{.cameras = {{.eye = {0, 2, 3}}}};
    add(scene, ground(3));
    add(scene, sphere({0, 0.5F, 0}, 0.5F, 12), glass());
    add(scene, box({1, 2, 0}, V3f(0.1F)), emitter(Rgb(100)));
    const auto error_at = [&](std::uint32_t samples) {
        RenderSettings settings = settings_for(scene, 24);
        const Film first = render(scene, settings, samples);
        settings.seed = 1;
        const Film second = render(scene, settings, samples);
        double sum = 0;
        for (std::size_t i = 0; i < first.pixels().size(); ++i) {
            sum += std::pow(first.pixels()[i].mean[0] - second.pixels()[i].mean[0], 2);
        }
        return sum;
    };
    const double middle = error_at(256);
    CHECK(middle < error_at(16) / 2);
    CHECK(error_at(4096) < middle / 2);
}

TEST_CASE("A coarse sphere with vertex normals has a smooth shadow edge", "[hard]") {
    const V3f toward_light = V3f(1, 0.3F, GENERATE(0.1F, 0.35F)).normalized();
    Scene scene{.cameras = {{.eye = {0, 0, 4}, .ortho_height = 1.2F}}};
    scene.root.lights = {GENERATE_COPY(Light(SunLight{Rgb(pi_f), -toward_light}),
                                       Light(PointLight{Rgb(1e6F * pi_f), toward_light * 1000}))};
    add(scene, sphere(V3f(0), 1, 8), matte(Rgb(1)));
    const Film film = render_placed(scene, M44f(), GENERATE(false, true), 16);
    float worst = 0;
    for (int y = 0; y < 32; ++y) {
        for (int x = 0; x < 32; ++x) {
            const V2f place = (V2f(V2i(x, 31 - y)) - V2f(15.5F)) * (1.2F / 32);
            const float cosine = toward_light.dot({place.x, place.y, std::sqrt(1 - place.length2())});
            worst = std::max(worst, std::abs(film.at(x, y).mean[0] - std::max(cosine, 0.0F)));
        }
    }
    // A facet in its own shadow is off by 0.2.
    CHECK(worst < 0.04F);
}

TEST_CASE("Light does not reach a coarse sphere through a shell within its bulge", "[hard]") {
    Scene scene{.root = {.lights = {SunLight{Rgb(1), {-1, -0.3F, -0.1F}}}},
                .cameras = {{.eye = {0, 0, 4}, .ortho_height = 1.2F}}};
    add(scene, sphere(V3f(0), 1, 8));
    add(scene, sphere(V3f(0), 1.001F, 8), {.base_color = {Rgb(0)}, .visibility = {.camera = false}});
    check_every_pixel(render(scene, settings_for(scene, 32), 4), Rgb(0), 0);
}

TEST_CASE("Zero vertex normals give way to the face's own", "[hard]") {
    Scene scene{.root = {.lights = {SunLight{}}}, .cameras = {{.eye = {0, 1, 1}, .fov_degrees = 10}}};
    Mesh floor = ground(1);
    floor.normals.assign(4, V3f(0));
    add(scene, floor);
    check_every_pixel(render(scene, settings_for(scene, 8), 4), Rgb(0.5F / std::numbers::pi_v<float>), 1e-5);
}

}  // namespace raykiln::test
