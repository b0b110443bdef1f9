// The light of small lamps that gloss reflects, by photons against plain path tracing.

#include <algorithm>
#include <memory>

#include "caustics/photon_sets.h"
#include "contexts.h"
#include "pictures.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

/// The camera sees only a floor, beside a wall of the material.
Scene floor_beside(const Material& wall) {
    Scene scene{.cameras = {{.eye = {0, 0.01F, 0}, .up = {0, 0, -1}, .ortho_height = 1}}};
    add(scene, ground(1), matte(Rgb(0.5F)));
    add(scene, quad({-0.6F, 0.5F, 0}, {0, 0.4F, 0}, {0, 0, 0.4F}), wall);
    return scene;
}

/// It lights the wall, and not the floor.
SpotLight spot_on_wall() { return {Rgb(1000), {2, 2, 0}, V3f(-2.6F, -1.6F, 0).normalized(), 2, 3}; }

Material plastic(float roughness) {
    Material material = matte(Rgb(0.02F));
    material.specular = {1};
    material.roughness = {roughness};
    return material;
}

Film traced(const RenderContext& context, std::uint32_t first, std::uint32_t end) {
    Film film({0, 0, context.settings.size.x, context.settings.size.y});
    CHECK(trace_samples(context, film, {first, end}).bad_samples == 0);
    return film;
}

RenderContext by_paths_alone(const Scene& scene, const RenderSettings& settings) {
    RenderContext context = context_for(scene, settings);
    context.caustics.reset();
    return context;
}

double squared_error(const Film& film, const Film& reference) {
    double sum = 0;
    for (std::size_t i = 0; i < film.pixels().size(); ++i) {
        const double error = film.pixels()[i].mean[0] - reference.pixels()[i].mean[0];
        sum += error * error;
    }
    return sum;
}

}  // namespace

TEST_CASE("Photons bring the light that paths find in a glossy wall", "[caustics]") {
    Material wall = plastic(0.2F);
    SECTION("plastic") {}
    SECTION("plastic by pbrt's conventions") { wall.conventions = Conventions::pbrt; }
    SECTION("a clearcoat") {
        wall = matte(Rgb(0.02F));
        wall.clearcoat = {1};
        wall.clearcoat_roughness = {0.2F};
    }
    SECTION("metal") { wall = metal({0.9F, 0.6F, 0.3F}, 0.3F); }
    SECTION("a clearcoat over a normal map") {
        wall = matte(Rgb(0.02F));
        wall.clearcoat = {1};
        wall.clearcoat_roughness = {0.2F};
        wall.normal_map = {.texture = 0};
    }
    Scene scene = floor_beside(wall);
    scene.textures = {
        ImageTexture{.image = std::make_shared<Image>(Image{1, 1, 3, std::vector<float>{0.7F, 0.5F, 0.95F}}),
                     .srgb = false}};
    scene.root.lights = {spot_on_wall()};
    const RenderSettings settings = settings_for(scene, 16);
    const RenderContext context = context_for(scene, settings);
    REQUIRE(context.caustics);
    check_color(mean_of(traced(context, 0, 1024)), mean_of(traced(by_paths_alone(scene, settings), 0, 16384)),
                0.03);
}

TEST_CASE("Photons agree with paths on white plastic in grazing light", "[caustics]") {
    Material wall = plastic(0.33F);
    wall.base_color = {Rgb(0.9F)};
    wall.ior = {2.5F};
    Scene scene = floor_beside(wall);
    scene.root.lights = {SpotLight{Rgb(1000), {-0.2F, 4.5F, 0}, V3f(-0.1F, -1, 0).normalized(), 0.2F, 0.4F}};
    const RenderSettings settings = settings_for(scene, 16);
    const RenderContext context = context_for(scene, settings);
    REQUIRE(context.caustics);
    check_color(mean_of(traced(context, 0, 16384)),
                mean_of(traced(by_paths_alone(scene, settings), 0, 16384)), 0.03);
}

TEST_CASE("Photons take the one of two back-to-back faces that shows", "[caustics]") {
    const bool gloss_comes_first = GENERATE(false, true);
    Scene scene{.cameras = floor_beside({}).cameras};
    add(scene, ground(1), matte(Rgb(0.5F)));
    for (const bool is_gloss : {gloss_comes_first, !gloss_comes_first}) {
        Material side = is_gloss ? plastic(0.2F) : matte(Rgb(0));
        side.visibility.back = false;
        Mesh wall = quad({-0.6F, 0.5F, 0}, {0, 0.4F, 0}, {0, 0, 0.4F});
        for (auto& triangle : wall.triangles) {
            std::swap(triangle[1], triangle[is_gloss ? 1 : 2]);
        }
        add(scene, wall, side);
    }
    Scene plain = floor_beside(plastic(0.2F));
    scene.root.lights = plain.root.lights = {spot_on_wall()};
    check_color(mean_radiance(scene), mean_radiance(plain), 0.03);
}

TEST_CASE("A glossy wall makes no specks on the floor", "[caustics]") {
    Scene scene = floor_beside(plastic(0.1F));
    scene.root.lights = {spot_on_wall()};
    const RenderSettings settings = settings_for(scene, 64);
    RenderSettings other = settings;
    ++other.seed;
    const double by_photons =
        squared_error(traced(context_for(scene, settings), 0, 64), traced(context_for(scene, other), 0, 64));
    const double by_paths = squared_error(traced(by_paths_alone(scene, settings), 0, 64),
                                          traced(by_paths_alone(scene, other), 0, 64));
    CHECK(10 * by_photons < by_paths);
}

TEST_CASE("Photons take a wide lamp that only a narrow glossy strip shows", "[caustics]") {
    Scene scene{.cameras = {{.eye = {0, 0.01F, 0}, .up = {0, 0, -1}, .ortho_height = 1}}};
    add(scene, ground(1), matte(Rgb(0.5F)));
    add(scene, quad({-0.6F, 0.5F, 0}, {0, 0.03F, 0}, {0, 0, 0.4F}), metal(Rgb(0.9F), 0.2F));
    add(scene, quad({1.5F, 2, 0}, {0, 0, 0.4F}, {0, 0.4F, 0}), emitter(Rgb(100)));
    // It keeps the lamp's own light from the floor.
    add(scene, quad({0.6F, 0.6F, 0}, {0, 0.6F, 0}, {0, 0, 1}), matte(Rgb(0)));
    add(scene, quad({0.2F, 0.55F, 0}, {0.4F, 0, 0}, {0, 0, 1}), matte(Rgb(0)));
    const RenderSettings settings = settings_for(scene, 16);
    const RenderContext context = context_for(scene, settings);
    REQUIRE(context.caustics);
    CHECK(context.caustics->lamp_scale < 1);
    check_color(mean_of(traced(context, 0, 1024)), mean_of(traced(by_paths_alone(scene, settings), 0, 16384)),
                0.03);
}

TEST_CASE("Gloss whose light would add little noise takes no photons", "[caustics]") {
    Scene scene = lamplit_room();
    scene.root.lights = {PointLight{Rgb(0.001F), {0, 1, 0}}};
    add(scene, sphere({0.3F, 0.3F, 0.3F}, 0.02F, 8), plastic(0.3F));
    // No face has it.
    scene.materials.push_back(glass());
    const RenderContext context = context_for(scene, settings_for(scene, 16));
    CHECK_FALSE(context.prepared.caustic_sources().empty());
    CHECK_FALSE(context.caustics);
}

TEST_CASE("The filter of empty places hides no photon", "[caustics]") {
    Scene scene = floor_beside(metal(Rgb(1), 0.1F));
    add(scene, box({0, 1, 0}, V3f(-3)), matte(Rgb(0.5F)));
    scene.root.lights = {spot_on_wall()};
    const RenderContext context = context_for(scene, settings_for(scene, 128));
    REQUIRE(context.caustics);
    const Film filtered = traced(context, 1, 2);

    PhotonMaps unfiltered = *photons_for(context, 1);
    for (PhotonMap& map : unfiltered) {
        REQUIRE_FALSE(map.occupancy.words.empty());
        map.occupancy.words.clear();
    }
    context.caustics->latest = std::make_shared<const PhotonMaps>(std::move(unfiltered));
    CHECK(std::ranges::equal(traced(context, 1, 2).pixels(), filtered.pixels()));
}

}  // namespace raykiln::test
