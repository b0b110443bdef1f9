// Manifold walks and photons, against closed forms and against plain path tracing.

#include <algorithm>
#include <cmath>
#include <random>

#include "caustics/cell_index.h"
#include "contexts.h"
#include "pictures.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

/// A white floor that the camera fills its view with, from under all else.
Scene floor_from_below_things(float half_side) {
    Scene scene{.cameras = {{.eye = {0, 0.01F, 0}, .up = {0, 0, -1}, .ortho_height = 2 * half_side}}};
    add(scene, ground(half_side), matte(Rgb(1)));
    return scene;
}

enum class Methods { paths, photons, all };

Film render_by(Methods methods, const Scene& scene, std::uint32_t samples) {
    RenderContext context = context_for(scene, settings_for(scene, 16));
    REQUIRE(context.caustics);
    if (methods == Methods::paths) {
        context.caustics.reset();
    } else if (methods == Methods::photons) {
        std::ranges::fill(context.caustics->is_calm, 0);
        context.caustics->plans[fine_detail] = context.caustics->plans[coarse_detail] = {
            .photons_per_sample = 512, .radii = context.caustics->plans[fine_detail].radii};
    } else {
        std::ranges::fill(context.caustics->is_calm, 1);
    }
    Film film({0, 0, 16, 16});
    CHECK(trace_samples(context, film, {0, samples}).bad_samples == 0);
    return film;
}

}  // namespace

TEST_CASE("A cell's range holds just the points in that cell", "[caustics]") {
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    std::vector<V3f> points(2000);
    std::ranges::generate(points, [&] { return V3f{normal(random), normal(random), normal(random)}; });
    const CellIndex index(points, 0.1F, 5);
    const auto cell_of = [](const V3f& point, float size) {
        return V3f(std::floor(point.x / size), std::floor(point.y / size), std::floor(point.z / size));
    };
    for (int level = 0; level <= 5; ++level) {
        for (std::size_t i = 0; i < 50; ++i) {
            const auto is_in_cell = [&](const V3f& point) {
                return cell_of(point, index.cell_size(level)) == cell_of(points[i], index.cell_size(level));
            };
            const auto [x, y, z] = index.coordinates(points[i]);
            const auto [first, count] =
                index.find(CellIndex::key_of(level, {x >> level, y >> level, z >> level}));
            CHECK(count == std::ranges::count_if(points, is_in_cell));
            CHECK(std::ranges::all_of(std::span(index.order()).subspan(first, count),
                                      [&](std::uint32_t number) { return is_in_cell(points[number]); }));
        }
    }
}

TEST_CASE("Every kind of small light shines through a pane and off a mirror", "[caustics]") {
    // Each gives a spot of floor a radiance of 1 from a height of 4.
    Scene scene = floor_from_below_things(0.1F);
    const int kind = GENERATE(0, 1, 2, 3, 4, 5);
    const bool is_mirrored = GENERATE(false, true);
    CAPTURE(kind, is_mirrored);
    const V3f toward = is_mirrored ? V3f(1, 0, 0) : V3f(0, 1, 0);
    const V3f place = is_mirrored ? V3f(2, 2, 0) : V3f(0, 4, 0);
    if (kind <= 1) {
        scene.root.lights = {SunLight{Rgb(pi_f), -toward, kind == 0 ? 0 : 2.0F}};
    } else if (kind == 2) {
        scene.root.lights = {SpotLight{Rgb(16 * pi_f), place, -toward, 5, 10}};
    } else if (kind == 3) {
        // The range leaves 15 / 16 at that distance.
        scene.root.lights = {SpotLight{Rgb(16 * pi_f * 16 / 15), place, -toward, 5, 10, {.range = 8}}};
    } else if (kind == 4) {
        add(scene, quad(place, toward.cross({0, 0, 0.05F}), {0, 0, 0.05F}), emitter(Rgb(1600 * pi_f)));
        add(scene, quad(place / 2, {0.2F, 0, 0}, {0, 0, is_mirrored ? 0.2F : 0}), matte(Rgb(0)));
    } else {
        // One row at the top of the sky, which is a cap of 2.8 degrees.
        Image sky{128, 64, 1, std::vector<float>(std::size_t{128} * 64)};
        std::fill_n(std::get<std::vector<float>>(sky.texels).begin(), 128, 1);
        const M33f turn = is_mirrored ? M33f(0, -1, 0, 1, 0, 0, 0, 0, 1) : M33f();
        Scene bare = scene;
        bare.root.lights = {EnvironmentLight{.image = std::make_shared<Image>(sky)}};
        scene.root.lights = {EnvironmentLight{.image = std::make_shared<Image>(sky),
                                              .scale = Rgb(1 / mean_radiance(bare, 256).x),
                                              .parent_from_light = turn}};
    }
    if (is_mirrored) {
        add(scene, quad({0, 2, 0}, {0.3F, 0.3F, 0}, {0, 0, 0.3F}), metal({1, 0.5F, 0}, 0));
        // It keeps the low part of a distant light from the floor.
        add(scene, quad({0.5F, 0, 0}, {0, 0.3F, 0}, {0, 0, 0.3F}), matte(Rgb(0)));
        check_color(mean_of(render(scene, settings_for(scene, 16), 256)), {1, 0.501F, 0.002F}, 0.035, 0.001);
    } else {
        add(scene, box({0, 2, 0}, {1, 0.002F, 1}), glass());
        check_color(mean_radiance(scene, 256), Rgb(0.96F / 1.04F), 0.01);
    }
}

TEST_CASE("A glass ball focuses all the sunlight that goes through it", "[caustics]") {
    // A ray at a share b of the radius passes (1 - R)^2.
    double passed = 0;
    for (int i = 0; i < 1000; ++i) {
        const double incident = std::asin(std::sqrt((i + 0.5) / 1000));
        const double refracted = std::asin(std::sin(incident) / 1.5);
        const double reflectance =
            (std::pow(std::sin(incident - refracted) / std::sin(incident + refracted), 2) +
             std::pow(std::tan(incident - refracted) / std::tan(incident + refracted), 2)) /
            2;
        // The hole lets in the rays up to 0.8 of the radius.
        passed += i < 640 ? std::pow(1 - reflectance, 2) / 1000 : 0;
    }
    Scene scene = floor_from_below_things(0.5F);
    scene.materials[0] = matte(Rgb(0.01F));
    scene.root.lights = {SunLight{Rgb(100 * pi_f)}};
    add(scene, sphere({0, 0.8F, 0}, 0.5F, 48), glass());
    Mesh lid;
    for (std::uint32_t i = 0; i < 128; ++i) {
        const V3f outward(std::cos(static_cast<float>(i) * pi_f / 64), 0,
                          std::sin(static_cast<float>(i) * pi_f / 64));
        lid.positions.insert(lid.positions.end(), {V3f(0, 2, 0) + outward * 0.4F, V3f(0, 2, 0) + outward});
        lid.triangles.insert(lid.triangles.end(), {{2 * i, 2 * i + 1, (2 * i + 2) % 256},
                                                   {2 * i + 1, (2 * i + 3) % 256, (2 * i + 2) % 256}});
    }
    add(scene, lid, matte(Rgb(0)));
    const Film film = render(scene, settings_for(scene, 64), 64);
    check_color(mean_of(film), Rgb(static_cast<float>(passed) * pi_f / 4), 0.02);
    CHECK(mean_of(film, {30, 30, 34, 34}).x > 20);
}

TEST_CASE("Walks, photons and paths find the same light", "[caustics]") {
    Scene scene = floor_from_below_things(0.5F);
    // It is large enough for paths to find, and partly left to the caustics.
    add(scene, quad({0.5F, 4, 0}, {0.3F, 0, 0}, {0, 0, 0.3F}), emitter(Rgb(100)));
    SECTION("a lens") {
        Mesh lens = sphere(V3f(0), 1, 24);
        for (std::size_t i = 0; i < lens.positions.size(); ++i) {
            lens.positions[i] = lens.positions[i] * V3f(1, 0.3F, 1) + V3f(0, 1, 0);
            lens.normals[i] /= V3f(1, 0.3F, 1);
        }
        add(scene, lens, glass());
    }
    SECTION("a frosted pane") { add(scene, box({0, 0.5F, 0}, {0.8F, 0.05F, 0.8F}), glass(0.25F)); }
    SECTION("a frosted sheet") {
        add(scene, quad({0, 0.5F, 0}, {0.8F, 0, 0}, {0, 0, 0.8F}), glass(0.2F));
        scene.materials.back().thin = true;
        scene.materials.back().visibility.back = GENERATE(false, true);
    }
    SECTION("a brushed mirror behind a pane") {
        add(scene, quad({-0.6F, 1, 0}, {0, 1, 0}, {0, 0, 1}), metal(Rgb(0.9F), 0.1F));
        add(scene, box({0, 2.5F, 0}, {0.8F, 0.05F, 0.8F}), glass());
    }
    SECTION("murky water") {
        Material water = glass();
        water.ior = {1.33F};
        water.scattering = {0.2F, 0.5F, 1};
        add(scene, box({0, 0.2F, 0}, {0.7F, 0.5F, 0.7F}), water);
    }
    // Photons alone have a noise of about 2%, and so has each method in murky water.
    const bool is_murky = scene.materials.back().scattering != Rgb(0);
    const Rgb expected = mean_of(render_by(Methods::paths, scene, 8192));
    for (const Methods methods : {Methods::photons, Methods::all}) {
        CAPTURE(methods);
        check_color(mean_of(render_by(methods, scene, 256)), expected,
                    is_murky                  ? 0.07
                    : methods == Methods::all ? 0.03
                                              : 0.05);
    }
}

TEST_CASE("A bulb takes nothing from the light of a closed room", "[caustics]") {
    // Walls of albedo a that get an irradiance E straight from the lamp have a radiance of a E / (pi (1 -
    // a)). Half of that light has come by the coarse map.
    Scene scene{.cameras = {{.eye = {0, 0, 1}, .look_at = {0, 0, 2}}}};
    Mesh room = sphere(V3f(0), 2, 32);
    room.normals.clear();
    add(scene, room, matte(Rgb(0.5F)));
    const V3f lamp = GENERATE(V3f(0), V3f(0.005F, 0, 0));
    scene.root.lights = {PointLight{Rgb(4 * pi_f), lamp}};
    add(scene, sphere(V3f(0), 0.03F, 32), glass());
    Mesh hollow = sphere(V3f(0), 0.029F, 32);
    for (Triangle& triangle : hollow.triangles) {
        std::swap(triangle[1], triangle[2]);
    }
    add(scene, hollow, glass());
    check_color(mean_of(render(scene, settings_for(scene, 32), 64)), Rgb(1), 0.02);
}

TEST_CASE("A small view of a large scene gets its caustics", "[caustics]") {
    Scene scene = floor_from_below_things(0.05F);
    scene.root.lights = {SunLight{Rgb(pi_f), {-1, 0, 0}}};
    add(scene, quad({0, 40, 0}, {30, 30, 0}, {0, 0, 30}), metal(Rgb(1), 0));
    // Eight stretches of the casters' curve meet above the floor.
    RenderSettings settings = settings_for(scene, 16);
    settings.seed = GENERATE(range(0U, 4U));
    const Film film = render(scene, settings, 256);
    check_color(mean_of(film), Rgb(1), 0.03);
    check_every_pixel(film, Rgb(1), 0.5);
}

TEST_CASE("A vast lake does not take the photons from a small mirror", "[caustics]") {
    Scene scene = floor_from_below_things(0.1F);
    scene.root.lights = {SunLight{Rgb(pi_f), {-1, 0, 0}}};
    add(scene, quad({0, 2, 0}, {0.3F, 0.3F, 0}, {0, 0, 0.3F}), metal(Rgb(1), 0));
    add(scene, box({0, -3, 0}, {1000, 1, 1000}), glass());
    check_color(mean_of(render(scene, settings_for(scene, 16), 64)), Rgb(1), 0.05);
}

TEST_CASE("A lamp lights a room evenly through a bulb that is very rough", "[caustics]") {
    Scene scene{.cameras = {{.eye = {0, 0, 1}, .look_at = {0, 0, 2}, .fov_degrees = 120}}};
    add(scene, sphere(V3f(0), 2, 32), matte(Rgb(0.2F)));
    scene.root.lights = {PointLight{Rgb(16 * pi_f), V3f(0)}};
    Mesh bulb = sphere(V3f(0), 0.03F, 16);
    bulb.normals.clear();
    add(scene, bulb, glass(GENERATE(0.5F, 1.0F)));
    const Film film = render(scene, settings_for(scene, 16), 256);
    check_color(mean_of(film), Rgb(1), 0.04);
    double squares = 0;
    for (const FilmPixel& pixel : film.pixels()) {
        squares += (pixel.mean[0] - 1) * (pixel.mean[0] - 1);
    }
    CHECK(std::sqrt(squares / 256) < 0.22);
}

TEST_CASE("No photon is gathered through a wall", "[caustics]") {
    Scene scene = floor_from_below_things(0.5F);
    scene.root.lights = {SunLight{Rgb(pi_f), {-1, 0, 0}}};
    add(scene, quad({0, 3, 0}, {1, 1, 0}, {0, 0, 1}), metal(Rgb(1), 0));
    add(scene, box({-0.5F, 0, 0}, {0.5F, 0.2F, 1}), matte(Rgb(1)));
    const Film film = render(scene, settings_for(scene, 16), 16);
    check_color(mean_of(film, {0, 0, 8, 16}), Rgb(0), 0);
    CHECK(mean_of(film, {8, 0, 16, 16}).x > 0.9F);
}

TEST_CASE("A scene has caustics only if it has both small lights and sharp surfaces", "[caustics]") {
    const auto has_caustics = [](const Material& material, const Light& light) {
        Scene scene{.textures = {ImageTexture{
                        .image = std::make_shared<Image>(Image{2, 1, 1, std::vector<float>{0.3F, 1}})}},
                    .root = {.lights = {light}},
                    .cameras = {{.eye = {0, 2, 5}}}};
        add(scene, ground(5));
        add(scene, sphere({0, 1, 0}, 1, 8), material);
        return context_for(scene, settings_for(scene, 8)).caustics != nullptr;
    };
    CHECK(has_caustics(glass(), SunLight{}));
    CHECK(has_caustics({.clearcoat = {1}}, PointLight{Rgb(1), {3, 3, 3}}));
    CHECK(has_caustics({.metallic = {1}, .roughness = {0.4F, 0}}, SunLight{}));
    CHECK_FALSE(has_caustics({.metallic = {1}, .roughness = {1, 0}}, SunLight{}));
    CHECK_FALSE(has_caustics(glass(), SunLight{.diameter_degrees = 20}));
    CHECK_FALSE(has_caustics(glass(), AmbientLight{}));
    CHECK_FALSE(has_caustics(matte(Rgb(1)), SunLight{}));
}

TEST_CASE("Paths keep the caustics of a dim lamp, and photons take those of a bright one", "[caustics]") {
    const float radiance = GENERATE(2.0F, 2000.0F);
    Scene scene{.root = {.lights = {AmbientLight{Rgb(1)}}}, .cameras = {{.eye = {0, 2, 5}}}};
    add(scene, ground(5));
    add(scene, sphere({0, 1, 0}, 1, 8), glass());
    add(scene, quad({2, 4, 0}, {0.1F, 0, 0}, {0, 0, 0.1F}), emitter(Rgb(radiance)));
    CHECK((context_for(scene, settings_for(scene, 64)).caustics != nullptr) == (radiance > 100));
}

TEST_CASE("Bounces through glass count toward the depth", "[caustics]") {
    Scene scene = floor_from_below_things(0.02F);
    scene.root.lights = {SunLight{Rgb(pi_f)}};
    add(scene, box({0, 2, 0}, {1, 0.002F, 1}), glass());
    RenderSettings settings = settings_for(scene, 4);
    settings.max_depth = 2;
    check_color(mean_of(render(scene, settings, 16)), Rgb(0), 0);
    settings.max_depth = 3;
    check_color(mean_of(render(scene, settings, 16)), Rgb(0.96F * 0.96F), 0.001);
}

}  // namespace raykiln::test
