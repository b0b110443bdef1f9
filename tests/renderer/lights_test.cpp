// The light tree, each kind of emitter and the environment, against closed forms and sums over all lights.

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <random>

#include "lights/light_tree.h"
#include "pictures.h"
#include "raykiln/renderer/studio.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

constexpr float one_over_pi = std::numbers::inv_pi_v<float>;

/// A white speck at the origin that faces up, and a camera that sees only it.
Scene light_meter() {
    Scene scene{.cameras = {{.eye = {0, 1e-4F, 0}, .up = {0, 0, -1}, .ortho_height = 1e-5F}}};
    add(scene, ground(1e-4F), matte(Rgb(1)));
    return scene;
}

Rgb meter_reading(const Scene& scene, std::uint32_t samples) {
    return mean_of(render(scene, settings_for(scene, 4), samples));
}

Material black_emitter(const Rgb& radiance) { return {.base_color = {Rgb(0)}, .emission = {radiance}}; }

/// From the meter to a polygon wholly above it (Lambert 1760).
float form_factor(const std::vector<V3f>& corners) {
    double sum = 0;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const V3d a = V3d(corners[i]).normalized();
        const V3d b = V3d(corners[(i + 1) % corners.size()]).normalized();
        sum += std::acos(a.dot(b)) * a.cross(b).normalized().y;
    }
    return static_cast<float>(std::abs(sum)) * one_over_pi / 2;
}

/// What the meter reads, by the formulas of `Falloff` and `SpotLight`.
Rgb reading_from(const SpotLight& light) {
    const auto cosine = [](float degrees) { return std::cos(degrees / one_over_pi / 180); };
    const float d = light.position.length();
    const float s = (-light.position.dot(light.direction.normalized()) / d - cosine(light.outer_degrees)) /
                    (cosine(light.inner_degrees) - cosine(light.outer_degrees));
    const float falloff = std::max(0.0F, 1 - std::pow(d / light.falloff.range, 4.0F)) /
                          (d * d + light.falloff.softening * light.falloff.softening);
    return light.intensity * std::pow(std::clamp(s, 0.0F, 1.0F), 2.0F) * falloff *
           std::max(light.position.y / d, 0.0F) * one_over_pi;
}

EnvironmentLight environment_of(Image image) { return {.image = std::make_shared<Image>(std::move(image))}; }

}  // namespace

TEST_CASE("Any number of points and spots give their sum, with range and softening", "[lights]") {
    const int count = GENERATE(1, 2, 16, 17, 3000);
    CAPTURE(count);
    std::mt19937 engine(count);
    const auto between = [&](float low, float high) {
        return low + (high - low) * 0x1p-32F * static_cast<float>(engine());
    };
    const auto vector = [&](float low, float high) {
        return V3f{between(low, high), between(low, high), between(low, high)};
    };
    Scene scene = light_meter();
    Rgb expected(0);
    for (int i = 0; i < count; ++i) {
        SpotLight spot{vector(0.1F, 3), i == 0 ? V3f(1, 2, 0) : vector(-5, 5), vector(-1, 1)};
        spot.outer_degrees = between(1, 150);
        spot.inner_degrees = spot.outer_degrees * between(0, 0.99F);
        spot.falloff = {i % 5 == 4 ? Falloff().range : between(2.5F, 8), i % 4 == 3 ? 0 : between(0, 2)};
        if (i % 3 == 0) {
            spot = {spot.intensity, spot.position, -spot.position, 10, 20, spot.falloff};
            scene.root.lights.emplace_back(PointLight{spot.intensity, spot.position, spot.falloff});
        } else {
            scene.root.lights.emplace_back(spot);
        }
        expected += reading_from(spot);
    }
    check_color(meter_reading(scene, 8192), expected, 0.01);
}

TEST_CASE("A lamp lights glass from behind", "[lights]") {
    Scene scene{.cameras = light_meter().cameras};
    add(scene, ground(1), glass(0.7F));
    scene.root.lights = {SunLight{Rgb(1), {0, 1, 0}}};
    const Rgb from_sun = meter_reading(scene, 16);
    CHECK(from_sun.x > 0);
    scene.root.lights.assign(40, PointLight{Rgb(0.1F), {0, -2, 0}});
    check_color(meter_reading(scene, 16), from_sun, 0.001);
}

TEST_CASE("An emitting triangle gives its form factor, however near and thin", "[lights]") {
    const auto corners =
        GENERATE(values<std::vector<V3f>>({{{-1, 20, -1}, {1, 20, -1}, {0, 22, 1}},
                                           {{-1, 1, -1}, {2, 0.5F, -1}, {0, 0.1F, 3}},
                                           {{-90, 0.01F, -90}, {90, 0.01F, -90}, {0, 0.01F, 90}},
                                           {{-50, 0.2F, 0}, {50, 0.2F, 0}, {0, 0.2F, 0.05F}},
                                           {{0.01F, 0, -1}, {0.01F, 0, 1}, {0.01F, 2, 0}}}));
    // Only light sampling finds an unseen one.
    Material material = black_emitter({1, 2, 3});
    material.visibility.scattered = GENERATE(true, false);
    CAPTURE(corners, material.visibility.scattered);
    Scene scene = light_meter();
    add(scene, {.positions = corners, .triangles = {{0, 1, 2}}}, material);
    check_color(meter_reading(scene, 2048), Rgb(1, 2, 3) * form_factor(corners), 0.005);
}

TEST_CASE("Inside a finely divided emitter, the two ways of finding it add up to one", "[lights]") {
    Scene scene = light_meter();
    add(scene, sphere({0.2F, 0.7F, 0.1F}, -1, GENERATE(4U, 40U)), black_emitter(Rgb(1)));
    add(scene, box({0, -3, 0}, V3f(1)), black_emitter(Rgb(9)));
    check_color(meter_reading(scene, 4096), Rgb(1), 0.005);
}

TEST_CASE("Only a two-sided emitter shines from its back", "[lights]") {
    Material material = black_emitter(Rgb(1));
    material.emits_from_back = GENERATE(true, false);
    Scene scene = light_meter();
    add(scene, quad({0, 1, 0}, {1, 0, 0}, {0, 0, -1}), material);
    const float share = form_factor({{-1, 1, -1}, {1, 1, -1}, {1, 1, 1}, {-1, 1, 1}});
    check_color(meter_reading(scene, 1024), Rgb(material.emits_from_back ? share : 0), 0.005);
}

TEST_CASE("Lamps smaller than a pixel show their whole light from few samples", "[subpixel emitters]") {
    const PixelFilter filter = GENERATE(PixelFilter::box, PixelFilter::tent, PixelFilter::gaussian);
    const bool is_ortho = GENERATE(false, true);
    CAPTURE(filter, is_ortho);
    // A pixel is a unit square at z = 0. The red lamp is on a corner of four, and the green half hidden.
    Scene scene{.cameras = {{.eye = {0, 0, 4},
                             .fov_degrees = 90,
                             .ortho_height = is_ortho ? std::optional(8.0F) : std::nullopt}}};
    add(scene, quad({1.002F, 0.997F, 0}, {0.01F, 0, 0}, {0, 0.01F, 0}), black_emitter({2500, 0, 0}));
    add(scene, quad({0, -1.3F, 0}, {0.2F, 0, 0}, {0, 0.1F, 0}), black_emitter({0, 25, 0}));
    add(scene, quad({-1, -1, 0.1F}, {1, 0, 0}, {0, 1, 0}), matte(Rgb(0)));
    add(scene, quad({-1, 1, 0}, {-0.01F, 0, 0}, {0, 0.01F, 0}), black_emitter({0, 0, 2500}));
    RenderSettings settings = settings_for(scene, 8);
    settings.filter = filter;
    const Film film = render(scene, settings, 256);
    // The Gaussians of only four pixels reach a corner: 4 exp(-1) / (pi / 2 (1 - exp(-4.5))).
    check_color(mean_of(film) * 64, {filter == PixelFilter::gaussian ? 0.9473F : 1, 1, 0}, 0.03);
    CHECK(mean_of(film, {5, 2, 6, 3}).x > 0.2F);
    settings.camera.lens_radius = 1e-9F;  // Leaves the lamps to the camera's own rays.
    const Film plain = render(scene, settings, 4096);
    CHECK(std::abs(film.at(4, 5).mean[1] / plain.at(4, 5).mean[1] - 1) < 0.05F);
}

TEST_CASE("The light tree stays shallow and well filled, wherever the lights are", "[lights]") {
    constexpr std::size_t count = 20000;
    const int layout = GENERATE(0, 1, 2);
    CAPTURE(layout);
    std::vector<LightBounds> lights(count);
    for (std::size_t i = 0; i < count; ++i) {
        const auto x = static_cast<float>(i);
        const std::array<V3f, 3> places{V3f(1), V3f(std::sin(x), std::sin(2.1F * x), x / count),
                                        V3f(std::pow(1.002F, x), 0, 0)};
        lights[i].corners.fill(places.at(layout));
        lights[i].power = std::pow(2.0, i % 40);
    }
    const LightTree tree = build_light_tree(lights);
    CHECK(tree.nodes.size() < count / 4);
    std::size_t deepest = 0;
    for (std::uint32_t place : tree.place_of_light) {
        std::size_t depth = 0;
        for (; place != no_light; place = tree.place_of_node[place / light_tree_width]) {
            ++depth;
        }
        deepest = std::max(deepest, depth == 0 ? count : depth);
    }
    CHECK(deepest < 20);
}

TEST_CASE("The environment stands on the up axis, with its middle behind the scene", "[environment]") {
    // Each texel is its own column and row.
    std::vector<float> texels;
    for (int i = 0; i < 32; ++i) {
        texels.insert(texels.end(), {static_cast<float>(i % 8), static_cast<float>(i >> 3), 1});
    }
    const auto [up, toward, column, row] =
        GENERATE(table<UpAxis, V3f, float, float>({{UpAxis::y, {0, 0, -1}, 3.5F, 1.5F},
                                                   {UpAxis::y, {1, 1, 0}, 5.5F, 0.5F},
                                                   {UpAxis::z, {0, 1, -1}, 3.5F, 2.5F},
                                                   {UpAxis::z, {-1, 0, 0}, 1.5F, 1.5F}}));
    Scene scene{.root = {.lights = {AmbientLight{}}},
                .cameras = {{.eye = V3f(0), .look_at = toward, .up = {1, 2, 3}, .ortho_height = 1}}};
    set_environment(scene, environment_of({8, 4, 3, texels}), up);
    check_color(meter_reading(scene, 1), {column, row, 1}, 1e-4);
}

TEST_CASE("The environment lights by the integral of its image, beside a sun too", "[environment]") {
    // A dim sky with one bright texel, 45 degrees from the zenith.
    const int height = GENERATE(34, 602);
    const bool with_sun = GENERATE(false, true);
    const float side = 1 / one_over_pi / static_cast<float>(height);
    std::vector<float> texels(std::size_t{2} * height * height, 0.25F);
    texels[std::size_t{2} * height * (height / 4)] += 6 / (side * side);
    Scene scene = light_meter();
    scene.root.lights = {environment_of({2 * height, height, 1, texels}),
                         SunLight{Rgb(with_sun ? 2.0F : 0.0F), {0, -1, 0}, 40}};
    check_color(meter_reading(scene, 1024), Rgb(0.25F + (with_sun ? 5.0F : 3.0F) * one_over_pi), 0.01);
}

TEST_CASE("Metal samples the faint lamp that it mirrors, and not the bright window", "[environment]") {
    // The camera looks down at 45 degrees, and so sees the lamp. The window is behind it.
    constexpr int height = 64;
    const auto reading = [](float lamp, float window, std::uint32_t seed) {
        std::vector<float> texels(std::size_t{2} * height * height);
        texels[(2 * height * height + 4 * height) / 4] = lamp;
        texels[2 * height * height / 4 + 4] = window;
        Scene scene{.root = {.lights = {environment_of({2 * height, height, 1, texels})}},
                    .cameras = {spot_camera({0, 1, 1})}};
        add(scene, ground(1), metal(Rgb(1), 0.3F));
        RenderSettings settings = settings_for(scene, 16);
        settings.seed = seed;
        return render(scene, settings, 16);
    };
    const Film both = reading(100, 10000, 0);
    const Rgb expected = mean_of(reading(100, 0, 1)) + mean_of(reading(0, 10000, 2));
    check_color(mean_of(both), expected, 0.02);
    // By flux alone, one sample in 100 would go to the lamp, and most pixels would miss it.
    check_every_pixel(both, expected, 0.7);
}

TEST_CASE("A backdrop hides the sky from the camera, and lights nothing", "[environment]") {
    Scene scene = light_meter();
    EnvironmentLight backdrop = environment_of({2, 1, 1, std::vector{7.0F, 7.0F}});
    backdrop.backdrop = true;
    scene.root.lights = {backdrop};
    CHECK_FALSE(has_lighting(scene));
    scene.root.lights.emplace_back(AmbientLight{Rgb(2)});
    check_color(meter_reading(scene, 4), Rgb(2), 1e-5);
    scene.cameras[0].look_at = {0, 1, 0};
    check_color(meter_reading(scene, 4), Rgb(7), 1e-5);
}

TEST_CASE("Clamping limits light after two scatterings, and spares the rest", "[clamp]") {
    // Each scattering halves the light, and adds two paths to a sample.
    Scene scene{.cameras = {{.eye = V3f(0.1F)}}};
    add(scene, box(V3f(0), V3f(-1)), {.emission = {Rgb(8)}});
    RenderSettings settings = settings_for(scene, 8);
    settings.max_depth = 2;
    settings.clamp = 8;
    check_color(mean_of(render(scene, settings, 256)), Rgb(8 + 4 + 2), 0.01);
    settings.clamp = 1e-3F;
    check_color(mean_of(render(scene, settings, 256)), Rgb(8 + 4), 0.01);
}

}  // namespace raykiln::test
