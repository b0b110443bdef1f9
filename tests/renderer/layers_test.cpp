#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "contexts.h"
#include "pictures.h"
#include "raykiln/scene/internal/aov_names.h"
#include "raykiln/scene/placement.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

AovSet every_aov() { return parse_aovs("all").value_or(AovSet()); }

Film render_layers(const Scene& scene, RenderSettings settings, std::uint32_t samples,
                   std::uint64_t flatten_limit = default_flatten_limit) {
    settings.aovs = every_aov();
    Film film({0, 0, settings.size.x, settings.size.y}, settings.aovs);
    trace_samples(context_for(scene, settings, flatten_limit), film, {0, samples});
    return film;
}

V3f vector_at(const Film& film, Aov aov, int x, int y) {
    const std::span<const float> values = film.at(aov, x, y);
    return {values[0], values[1], values[2]};
}

std::set<float> values_in(const Film& film, Aov aov) {
    return {film.layer(aov).begin(), film.layer(aov).end()};
}

/// A red quad 1 from the eye over about the left half of the view, and a blue wall at 10 that faces away.
Scene quad_before_wall(Material near = matte({0.8F, 0, 0})) {
    Scene scene;
    add(scene, quad({0, 0, -10}, {-20, 0, 0}, {0, 20, 0}), matte({0, 0, 0.6F}));
    add(scene, quad({-2.03F, 0, -1}, {2, 0, 0}, {0, 2, 0}), near);
    scene.cameras.push_back({.eye = {0, 0, 0}, .look_at = {0, 0, -1}, .fov_degrees = 90});
    return scene;
}

TEST_CASE("Depth, position and ids are never a blend, while albedo is", "[layers]") {
    const Scene scene = quad_before_wall();
    RenderSettings settings = settings_for(scene, 16);
    const Film film = render_layers(scene, settings, 64);
    CHECK(values_in(film, Aov::depth) == std::set<float>{1, 10});
    CHECK(values_in(film, Aov::object_id) == std::set<float>{0, 1});
    CHECK(values_in(film, Aov::material_id) == std::set<float>{0, 1});
    CHECK(values_in(film, Aov::face_id) == std::set<float>{0, 1});
    CHECK(vector_at(film, Aov::position, 15, 0).equalWithAbsError({9.375F, 9.375F, -10}, 1e-5F));
    // Pixels are 0.125 wide, so the quad covers 76% of column 7.
    CHECK(vector_at(film, Aov::albedo, 7, 3).equalWithAbsError({0.76F * 0.8F, 0, 0.24F * 0.6F}, 0.015F));
    CHECK(vector_at(film, Aov::normal, 0, 3) == V3f(0, 0, 1));
    CHECK(vector_at(film, Aov::normal, 15, 3) == V3f(0, 0, 1));

    settings.seed = 5;
    settings.filter = PixelFilter::gaussian;
    settings.camera.lens_radius = 0.2F;
    CHECK(std::ranges::equal(render_layers(scene, settings, 3).layer(Aov::position),
                             film.layer(Aov::position)));
}

TEST_CASE("Depth is that of the first surface that is at least half there", "[layers]") {
    const auto depths = [](AlphaMode mode, float opacity) {
        Material near = matte(Rgb(0.5F));
        near.alpha_mode = mode;
        near.opacity.factor = opacity;
        const Scene scene = quad_before_wall(near);
        return values_in(render_layers(scene, settings_for(scene, 8), 2), Aov::depth);
    };
    CHECK(depths(AlphaMode::blend, 0.6F) == std::set<float>{1, 10});
    CHECK(depths(AlphaMode::blend, 0.4F) == std::set<float>{10});
    CHECK(depths(AlphaMode::mask, 0.1F) == std::set<float>{10});
    CHECK(depths(AlphaMode::add, 1) == std::set<float>{10});
}

TEST_CASE("A sphere's normals point from its centre, and the sky has none", "[layers]") {
    const Scene scene = in_white_sky(sphere({0, 0, 0}, 1, 32), {},
                                     {.eye = {5, 0, 0}, .look_at = {0, 0, 0}, .ortho_height = 3});
    const Film film = render_layers(scene, settings_for(scene, 32), 16);
    for (const V2i& pixel : {V2i(16, 16), V2i(10, 13), V2i(19, 22)}) {
        const V3f position = vector_at(film, Aov::position, pixel.x, pixel.y);
        CHECK(vector_at(film, Aov::normal, pixel.x, pixel.y).equalWithAbsError(position, 0.01F));
        CHECK(std::abs(film.at(Aov::depth, pixel.x, pixel.y)[0] - (5 - position.x)) < 1e-5F);
    }
    CHECK(vector_at(film, Aov::normal, 0, 0) == V3f(0));
    CHECK(film.at(Aov::depth, 0, 0)[0] == 1e10F);
    CHECK(film.at(Aov::object_id, 0, 0)[0] == -1);
}

TEST_CASE("Ids name the scene's own face at the position, flattened or instanced", "[layers]") {
    const Scene scene = medley();
    const std::vector<MeshInstance> objects = place_meshes(scene);
    const Film film =
        render_layers(scene, settings_for(scene, 48), 1, GENERATE(std::uint64_t{0}, default_flatten_limit));
    int wrong = 0;
    for (int i = 0; i < 48 * 48; ++i) {
        if (const float object = film.layer(Aov::object_id)[i]; object >= 0) {
            const MeshInstance& placed = objects.at(static_cast<std::size_t>(object));
            const Mesh& mesh = scene.meshes[placed.mesh];
            const auto face = static_cast<std::size_t>(film.layer(Aov::face_id)[i]);
            Box3d box;
            for (const std::uint32_t vertex : mesh.triangles.at(face)) {
                box.extendBy(V3d(mesh.positions[vertex]) * placed.world_from_mesh);
            }
            const V3d position(vector_at(film, Aov::position, i % 48, i / 48));
            const bool is_right = box.intersects(Box3d(position - V3d(1e-4), position + V3d(1e-4))) &&
                                  static_cast<float>(mesh.materials[face]) == film.layer(Aov::material_id)[i];
            wrong += is_right ? 0 : 1;
        }
    }
    CHECK(wrong == 0);
    CHECK(values_in(film, Aov::object_id).size() > 15);
}

TEST_CASE("Layers leave the colour as it is", "[layers]") {
    const Scene scene = medley();
    const RenderSettings settings = settings_for(scene, 16);
    CHECK(
        std::ranges::equal(render_layers(scene, settings, 8).pixels(), render(scene, settings, 8).pixels()));
}

TEST_CASE("No layer and no adaptive count depends on how the work is divided", "[layers][adaptive]") {
    const Scene scene = medley();
    const RenderContext context = context_for(
        scene, {.size = {93, 47}, .camera = scene.cameras[0], .aovs = every_aov(), .noise = 0.12F});
    const PixelWindow window{60, 30, 93, 47};
    const auto divided = [&](const PixelWindow& area, int threads, const std::vector<Pass>& passes) {
        const tbb::global_control more_than_the_cores(tbb::global_control::max_allowed_parallelism, threads);
        Film film(area, every_aov());
        for (const Pass& pass : passes) {
            while (tbb::task_arena(threads).execute(
                [&] { return trace_samples(context, film, pass).cut_short; })) {
            }
        }
        Film crop(window, every_aov());
        for (int i = 0; i < 33 * 17; ++i) {
            crop.copy_pixel(film, window.x0 + i % 33, window.y0 + i / 33);
        }
        return crop;
    };
    const Film straight = divided(window, 1, {{0, 300}});
    const auto [least, most] = std::ranges::minmax(straight.pixels(), {}, &FilmPixel::count);
    CHECK(least.count <= most.count / 2);

    CHECK(divided(window, 2, {{0, 300}}) == straight);
    CHECK(divided({0, 0, 93, 47}, 7, {{0, 300}}) == straight);
    CHECK(divided(window, 2, {{0, 1}, {1, 32}, {32, 33}, {33, 70}, {70, 300}}) == straight);
    CHECK(divided(window, 1, {{0, 300, {2, 3}}, {0, 300, {0, 3}}, {0, 300, {1, 3}}}) == straight);
    CHECK(divided(window, 2, {{.end = 300, .should_stop = [] { return true; }}}) == straight);
}

}  // namespace
}  // namespace raykiln::test
