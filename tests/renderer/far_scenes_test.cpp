// Scenes and views where floats are coarse. Each is held against the same scene where they are fine.

#include <cmath>

#include "contexts.h"
#include "pictures.h"
#include "raykiln/renderer/view.h"
#include "raykiln/scene/placement.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

const V3d far_place(4157222.54, 664789.31, 4774952.1);

/// A ball and a block under a sun and a lamp, without a ground.
Scene still_life() {
    Scene scene{
        .root = {.lights = {SunLight{Rgb(2), {-1, -2, 0.5F}}, PointLight{Rgb(0.2F), {0.3F, 0.6F, 0.3F}}}},
        .cameras = {{.eye = {0.8, 0.8, 1}, .look_at = {0, 0.1, 0}}}};
    add(scene, sphere({0.1F, 0.2F, 0}, 0.2F, 12));
    add(scene, box({-0.25F, 0.1F, 0.1F}, V3f(0.1F)));
    return scene;
}

Scene on_ground(float half_side) {
    Scene scene = still_life();
    add(scene, ground(half_side));
    return scene;
}

/// Moves all but the cameras of `scene` into a group, and places that.
Scene moved_by(Scene scene, const V3d& offset) {
    scene.groups.push_back(std::exchange(scene.root, {}));
    scene.root.placements = {
        make_placement(static_cast<std::uint32_t>(scene.groups.size() - 1), M44d().setTranslation(offset))};
    for (Camera& camera : scene.cameras) {
        camera.eye += offset;
        camera.look_at += offset;
    }
    return scene;
}

/// With the same samples, so that nearly every pixel is alike although none has converged.
void check_same_picture(const Scene& scene, const Scene& twin) {
    const auto picture = [](const Scene& subject) {
        RenderSettings settings = settings_for(subject, 32);
        settings.max_depth = 1;
        return render(subject, settings, 16);
    };
    const Film actual = picture(scene);
    const Film expected = picture(twin);
    int differing = 0;
    for (std::size_t i = 0; i < actual.pixels().size(); ++i) {
        differing += std::abs(actual.pixels()[i].mean[0] - expected.pixels()[i].mean[0]) > 0.005F ? 1 : 0;
    }
    CHECK(mean_of(expected).x > 0.05F);
    CHECK(differing < 10);
}

Camera framed(Scene scene) {
    scene.cameras.clear();
    scene.root.lights.clear();
    return choose_view(scene).camera;
}

void check_same_framing(const Camera& camera, const Camera& twin, const V3d& offset = V3d(0)) {
    CAPTURE(camera.eye, twin.eye);
    CHECK((camera.eye - offset - twin.eye).length() < 1e-3);
    CHECK((camera.look_at - offset - twin.look_at).length() < 1e-3);
}

Mesh one_triangle(const V3f& a, const V3f& b, const V3f& c) {
    return {.positions = {a, b, c}, .triangles = {{0, 1, 2}}};
}

}  // namespace

TEST_CASE("A scene at the Earth's radius renders and frames as at the origin", "[far]") {
    check_same_picture(moved_by(on_ground(2), far_place), on_ground(2));
    check_same_framing(framed(moved_by(on_ground(2), far_place)), framed(on_ground(2)), far_place);
}

TEST_CASE("A close view of something far from most of the scene is exact", "[far]") {
    const V3d offset = GENERATE(V3d(0), far_place);
    Scene scene = moved_by(on_ground(2), offset);
    Group& elsewhere = scene.groups.emplace_back();
    add(scene, sphere(V3f(0), 1, 40), {}, &elsewhere);
    scene.root.placements.push_back(make_placement(1, M44d().setTranslation(far_place - offset)));
    check_same_picture(scene, on_ground(2));
}

TEST_CASE("A vast ground tears neither shadows nor textures", "[far]") {
    const bool is_image = GENERATE(false, true);
    const auto tiled = [&](float half_side) {
        Scene scene = still_life();
        const auto stripes =
            std::make_shared<Image>(Image{2, 2, 1, std::vector<std::uint8_t>{40, 250, 250, 40}});
        // Eight squares to the unit, from a corner at a whole coordinate.
        scene.textures = {is_image
                              ? Texture(ImageTexture{.image = stripes,
                                                     .image_from_uv = M33f().setScale(V2f(8 * half_side))})
                              : Texture(CheckerTexture{Rgb(0.2F), Rgb(1), V2f(16 * half_side)})};
        add(scene, ground(half_side), {.base_color = {Rgb(1), 0}});
        return scene;
    };
    check_same_picture(tiled(1e6F), tiled(20));
}

TEST_CASE("A far camera sees what a near one sees", "[far]") {
    const float ground_size = GENERATE(20.0F, 1e6F);
    const auto seen_from = [&](double distance) {
        Scene scene = on_ground(ground_size);
        // One-sided, and nearer to the eye than where the rays of a far camera start.
        add(scene, quad(V3f(6, 6.2F, -6), {0.1F, 0, 0.1F}, {0.05F, -0.1F, -0.05F}),
            {.emission = {Rgb(1)}, .visibility = {.back = false}});
        scene.cameras = {{.eye = V3d(1, 1, -1) * distance, .ortho_height = 1}};
        return scene;
    };
    const Scene near = seen_from(10);
    REQUIRE(render(near, settings_for(near, 32), 1).at(16, 11).mean[0] >= 1);
    check_same_picture(seen_from(1e6), near);

    Scene telephoto = seen_from(1e6);
    telephoto.cameras[0].ortho_height.reset();
    telephoto.cameras[0].fov_degrees =
        static_cast<float>(180 / std::numbers::pi / telephoto.cameras[0].eye.length());
    check_same_picture(telephoto, near);
}

TEST_CASE("Depth and position stay in the file's coordinates", "[far]") {
    Scene scene = moved_by(on_ground(2), far_place);
    scene.cameras = {{.eye = far_place + V3d(1, 1e5, 1),
                      .look_at = far_place + V3d(1, 0, 1),
                      .up = {0, 0, 1},
                      .ortho_height = 1}};
    RenderSettings settings = settings_for(scene, 1);
    settings.aovs.add(Aov::depth);
    settings.aovs.add(Aov::position);
    Film film({0, 0, 1, 1}, settings.aovs);
    trace_samples(context_for(scene, settings), film, {0, 1});
    CHECK(film.at(Aov::depth, 0, 0)[0] == 1e5F);
    const std::span<float> position = film.at(Aov::position, 0, 0);
    CHECK(V3f(position[0], position[1], position[2]) == V3f(scene.cameras[0].look_at));
}

TEST_CASE("Framing leaves out stray faces and a vast ground", "[far]") {
    Scene scene = still_life();
    SECTION("a speck") {
        add(scene, one_triangle({4000, 0, -3000}, {4000.1F, 0, -3000}, {4000, 0.1F, -3000}));
    }
    SECTION("specks at several distances") {
        for (const float x : {30.0F, -70.0F, 900.0F}) {
            add(scene, one_triangle({x, 5, 0}, {x, 5.1F, 0}, {x, 5, 0.1F}));
        }
    }
    SECTION("a spike to one stray vertex") {
        add(scene, one_triangle({0, 0.1F, 0}, {0, 0.2F, 0}, {5e5F, 100, 0}));
    }
    SECTION("a plane") { add(scene, ground(1e6F)); }
    SECTION("a slab") { add(scene, box({0, -1, 0}, {500, 1, 500})); }
    SECTION("a plane with more faces than the model") {
        for (int i = 0; i < 900; ++i) {
            add(scene,
                quad(V3f(V3d(i % 30 - 14.5, 0, std::floor(i / 30.0) - 14.5)) * 100, {50, 0, 0}, {0, 0, -50}));
        }
    }
    check_same_framing(framed(scene), framed(still_life()));
}

TEST_CASE("Framing keeps large plain parts beside small detailed ones", "[far]") {
    Scene scene = still_life();
    SECTION("a modest ground") { add(scene, ground(4)); }
    SECTION("a house") { add(scene, box({0, 0, -30}, V3f(30))); }
    SECTION("a door") { add(scene, box({0, 0, -0.5F}, {10, 20, 0.2F})); }
    SECTION("a flat map with more faces than its marker") {
        for (int i = 0; i < 900; ++i) {
            add(scene,
                quad(V3f(V3d(i % 30 - 14.5, 0, std::floor(i / 30.0) - 14.5)) * 2, {1, 0, 0}, {0, 0, -1}));
        }
    }
    SECTION("a neighbour") { add(scene, box({15, 0, 0}, V3f(0.5F))); }
    const Camera camera = framed(scene);
    CHECK((camera.eye - camera.look_at).length() > placed_bounds(scene).size().length() / 2);
}

}  // namespace raykiln::test
