#include "cli/light_cases.h"
#include "raykiln/engine/engine.h"
#include "shapes.h"

namespace raykiln::test::light_cases {
namespace {

JobResult render_tiny(Scene scene, RenderOptions options = {}) {
    options.view.size = V2i(32);
    options.samples = options.samples.value_or(4);
    return Engine(std::move(scene)).render(options);
}

StudioUse choice_for(Scene scene) { return render_tiny(std::move(scene)).studio.value_or(StudioUse::none); }

void scale_emission(Scene& scene, float factor) {
    for (Material& material : scene.materials) {
        material.emission.factor *= factor;
    }
}

/// The same picture, of a scene that is `factor` times as large.
Scene resized(Scene scene, float factor) {
    scene.groups.push_back(scene.root);
    scene.root = {.placements = {{.group = static_cast<std::uint32_t>(scene.groups.size() - 1),
                                  .parent_from_group = M44f().setScale(factor)}}};
    for (Camera& camera : scene.cameras) {
        camera = {.eye = camera.eye * factor,
                  .look_at = camera.look_at * factor,
                  .up = camera.up,
                  .fov_degrees = camera.fov_degrees};
    }
    return scene;
}

TEST_CASE("One LED does not turn the studio off", "[studio choice]") {
    const Film film = rendered(path_of("led-on-model.obj"), tiny + "--spp 64").film;
    const Film plain = rendered(path_of("led-on-model-plain.obj"), tiny + "--spp 64").film;
    CHECK(mean_of(film, {12, 12, 20, 20}) == Approx(0.344).epsilon(0.1));
    CHECK(mean_of(film) == Approx(mean_of(plain)).epsilon(0.01));
}

TEST_CASE("The studio stays on for an LED of any size, strength and format", "[studio choice]") {
    Scene scene = resized(scene_of("led-on-model.obj"), GENERATE(0.01F, 1000.0F));
    scene.emitters_are_decoration = GENERATE(false, true);
    scale_emission(scene, GENERATE(0.01F, 1000.0F));
    CHECK(choice_for(scene) == StudioUse::plain);
}

TEST_CASE("Small or faint lights on a model leave it to the studio", "[studio choice]") {
    Scene scene = scene_of("led-on-model-plain.obj");
    SECTION("an LED that spills onto a plate") {
        scene = scene_of("led-on-model.obj");
        samples::put(scene, samples::quad({0.2F, 0, 0.3F}, {0, 0, 0.3F}, {0.3F, 0, 0}), {});
    }
    SECTION("an LED in an open box") {
        scene = resized(scene_of("panel-lit-room.gltf"), 0.1F);
        scale_emission(scene, 0);
        samples::put(scene, samples::quad({0, 0.1F, -0.199F}, {0.0015F, 0, 0}, {0, 0.0015F, 0}),
                     samples::emitter(Rgb(5)));
    }
    SECTION("an LED on black") {
        scene = scene_of("led-on-model.obj");
        for (Material& material : scene.materials) {
            material.base_color = {Rgb(0)};
        }
    }
    SECTION("a screen") {
        samples::put(scene, samples::quad({0.2F, 0.1F, 0.301F}, {0.19F, 0, 0}, {0, 0.09F, 0}),
                     samples::emitter(Rgb(1)));
    }
    SECTION("a faint glow all over") {
        for (Material& material : scene.materials) {
            material.emission = {Rgb(0.05F)};
        }
    }
    SECTION("a point light on its front, or hidden behind it") {
        scene.root.lights = {PointLight{Rgb(0.001F), {0.32F, 0.16F, GENERATE(0.302F, -0.002F)}}};
    }
    CHECK(choice_for(scene) == StudioUse::plain);
}

TEST_CASE("A lit room does not get the studio on top", "[studio choice]") {
    const std::string room = path_of("panel-lit-room.gltf");
    const Film film = rendered(room, tiny + "--spp 64").film;
    CHECK(mean_of(film) == Approx(0.0758).epsilon(0.05));
    CHECK((film == rendered(room, tiny + "--spp 64 --studio off").film));
}

TEST_CASE("A room's panel lights it at any size, strength and format", "[studio choice]") {
    Scene scene = resized(scene_of("panel-lit-room.gltf"), GENERATE(0.01F, 1000.0F));
    scene.emitters_are_decoration = GENERATE(false, true);
    scale_emission(scene, GENERATE(0.0001F, 0.1F, 1000.0F));
    CHECK(choice_for(scene) == StudioUse::none);
}

TEST_CASE("A lamp keeps the studio off, however dim, narrow or shaded", "[studio choice]") {
    Scene scene = scene_of("sun-0.3-lux.gltf");
    const Rgb strength(GENERATE(1e-6F, 3.0F));
    SECTION("a point") { scene.root.lights = {PointLight{strength, {0, 0.5F, 0}}}; }
    SECTION("a narrow spot") {
        scene.root.lights = {SpotLight{.intensity = strength, .position = {0, 1, 0}, .outer_degrees = 8}};
    }
    SECTION("a point under the floor") {
        scene.materials[0].visibility.back = true;
        scene.root.lights = {PointLight{strength, {0, -1, 0}}};
    }
    SECTION("a sun under the floor") { scene.root.lights = {SunLight{strength, {0, 1, 0}}}; }
    CHECK(choice_for(scene) == StudioUse::none);
}

TEST_CASE("A model that glows brightly all over needs no studio", "[studio choice]") {
    Scene scene;
    samples::put(scene, samples::ball(16), {.emission = {Rgb(1)}});
    CHECK(choice_for(scene) == StudioUse::none);
}

TEST_CASE("A closed room without lights is lit from inside", "[studio choice]") {
    CHECK(mean_of(rendered(path_of("enclosed-room.gltf"), tiny + "--spp 16").film) > 0.1);

    Scene scene = scene_of("enclosed-room.gltf");
    SECTION("with an LED") {
        samples::put(scene, samples::quad({0, 1, -1.99F}, {0.002F, 0, 0}, {0, 0.002F, 0}),
                     samples::emitter(Rgb(5)));
    }
    SECTION("at any size") { scene = resized(scene, GENERATE(0.001F, 10000.0F)); }
    const JobResult result = render_tiny(scene);
    CHECK(result.studio == StudioUse::with_fill_lamps);
    // Walls of 0.7 around a table of 0.3, in a light that brings white to about a half.
    CHECK(mean_of(result.rendering.film) == Approx(0.3).margin(0.12));
}

TEST_CASE("A room that the camera sees into through its walls is lit", "[studio choice]") {
    Scene scene;
    for (int side = 0; side < 6; ++side) {
        const auto axis = [&](int offset) {
            V3f unit(0);
            unit[(side + offset) % 3] = 1;
            return unit;
        };
        const float inward = side < 3 ? 1 : -1;
        samples::put(scene, samples::quad(axis(0) * -inward, axis(1) * inward, axis(2)),
                     {.visibility = {.back = false}});
    }
    const JobResult result = render_tiny(scene);
    CHECK(result.studio == StudioUse::with_fill_lamps);
    CHECK(mean_of(result.rendering.film, {12, 12, 20, 20}) == Approx(0.28).margin(0.1));
}

TEST_CASE("A room that is closed off from the sun says why it is black", "[studio choice]") {
    Scene scene = scene_of("enclosed-room.gltf");
    scene.root.lights = {SunLight{}};
    const JobResult dark = render_tiny(scene);
    CHECK(mean_of(dark.rendering.film) == 0);
    REQUIRE(dark.warnings.size() == 1);
    CHECK(mentions(dark.warnings[0], "closed off"));
    CHECK(render_tiny(scene, {.studio = false}).warnings.empty());
    CHECK(mean_of(render_tiny(scene, {.studio = true}).rendering.film) > 0.1);
}

TEST_CASE("An engine's choice for a view does not depend on the views before it", "[studio choice]") {
    Scene scene = scene_of("enclosed-room.gltf");
    samples::put(scene, samples::quad({0, 1, -1.99F}, {0.002F, 0, 0}, {0, 0.002F, 0}),
                 samples::emitter(Rgb(5)));
    Engine engine(scene);
    for (const double distance : {1.5, 9.0, 1.0}) {
        const RenderOptions options{.view = {.eye = V3d(0, 1, distance), .size = V2i(32)}, .samples = 4};
        const JobResult result = engine.render(options);
        CHECK(result.studio == (distance < 2 ? StudioUse::with_fill_lamps : StudioUse::plain));
        CHECK((result.rendering.film == render_tiny(scene, options).rendering.film));
    }
}

TEST_CASE("Crops, shards and resumes make the same choice, and the summary names it", "[studio choice]") {
    const auto [name, summary] =
        GENERATE(table<std::string, std::string>({{"led-on-model.obj", "with studio lighting\n"},
                                                  {"panel-lit-room.gltf", "without studio"},
                                                  {"enclosed-room.gltf", "fill lamps"}}));
    const std::string scene = path_of(name);
    const TempFolder folder;
    const std::string options = tiny + "--spp 4 ";
    const Outcome straight = run(with_options({scene, "-o", folder / "whole.exr"}, options));
    CHECK(mentions(straight.err, summary));
    const Film whole = read_rendering(folder / "whole.exr").film;

    CHECK(rendered(scene, options + "--crop 20,17,21,18 --threads 3").film.at(20, 17) == whole.at(20, 17));

    const Outcome merged =
        run({"merge", render_to(folder / "0.exr", scene, options + "--shard 0/2"),
             render_to(folder / "1.exr", scene, options + "--shard 1/2"), "-o", folder / "merged.exr"});
    CHECK(mentions(merged.err, summary));
    CHECK((read_rendering(folder / "merged.exr").film == whole));

    render_to(folder / "resumed.exr", scene, tiny + "--spp 2 --resume");
    CHECK((read_rendering(render_to(folder / "resumed.exr", scene, options + "--resume")).film == whole));
}

}  // namespace
}  // namespace raykiln::test::light_cases
