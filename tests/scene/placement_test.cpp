#include "raykiln/scene/placement.h"

#include <numbers>
#include <random>

#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/internal/check.h"
#include "raykiln/scene/internal/limits.h"
#include "raykiln/scene/internal/walk.h"
#include "support/catch.h"

namespace raykiln {
namespace {

M44f shift(float x, float y, float z) { return M44f().setTranslation(V3f(x, y, z)); }

Scene scene_with_triangle() {
    return {.meshes = {{.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {9, 9, 9}},
                        .triangles = {{0, 1, 2}},
                        .materials = {0}}}};
}

/// Each of `levels` groups places the one before it `copies` times.
Scene nested_scene(const Group& innermost, std::uint32_t levels, std::size_t copies) {
    Scene scene = scene_with_triangle();
    scene.groups.push_back(innermost);
    for (std::uint32_t level = 0; level < levels; ++level) {
        scene.groups.push_back({.placements = std::vector<Placement>(copies, {level, shift(1, 0, 0)})});
    }
    scene.root.placements = {{levels}};
    return scene;
}

/// A soup of triangles under many rotations, mirrorings and, if asked, uneven scales.
Scene scattered_scene(std::uint32_t triangles, int placements, bool uneven) {
    std::mt19937 random(1);
    const auto number = [&] { return std::uniform_real_distribution<float>(-1, 1)(random); };
    const auto point = [&] { return V3f{number(), number(), number()}; };
    Scene scene{.meshes = {{}}, .groups = {{.meshes = {0}}}};
    for (std::uint32_t i = 0; i < triangles; ++i) {
        scene.meshes[0].positions.insert(scene.meshes[0].positions.end(), {point(), point(), point()});
        scene.meshes[0].triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
    }
    for (int i = 0; i < placements; ++i) {
        const M44f scale = M44f().setScale(uneven ? 3.0F * point() : V3f(3 * number()));
        scene.root.placements.push_back(
            {0, scale * M44f().setEulerAngles(3.0F * point()) * M44f().setTranslation(point())});
    }
    return scene;
}

TEST_CASE("Placements compose from the inside out, own meshes first", "[placement]") {
    Scene scene = scene_with_triangle();
    scene.groups = {{.meshes = {0}}, {.meshes = {0}, .placements = {{0, shift(1, 0, 0)}}}};
    scene.root = {.meshes = {0}, .placements = {{1, M44f().setScale(2.0F)}, {0, shift(0, 0, -5)}}};

    std::vector<V3d> corners;
    for (const MeshInstance& instance : place_meshes(scene)) {
        corners.push_back(V3d(1, 0, 0) * instance.world_from_mesh);
    }
    CHECK(corners == std::vector<V3d>{{1, 0, 0}, {2, 0, 0}, {4, 0, 0}, {1, 0, -5}});
    CHECK(placed_triangle_count(scene) == 4);
    CHECK(placed_area(scene) == 0.5 + 2 + 2 + 0.5);
    CHECK(placed_bounds(scene) == Box3d({0, 0, -5}, {4, 2, 0}));  // Without the unused vertex.
}

TEST_CASE("A placed light moves and turns, and keeps its strength", "[placement]") {
    const M44f quarter_turn = M44f().setEulerAngles(V3f(0, 0, std::numbers::pi_v<float> / 2));
    const Scene scene{.groups = {{.lights = {SpotLight{Rgb(7), {1, 0, 0}, {1, 0, 0}}}}},
                      .root = {.placements = {{0, M44f().setScale(2.0F) * quarter_turn * shift(0, 0, 3)}}}};
    const auto spot = std::get<SpotLight>(place_lights(scene).at(0));
    CHECK(spot.intensity == Rgb(7));
    CHECK(spot.position.equalWithAbsError({0, 2, 3}, 1e-6F));
    CHECK(spot.direction.equalWithAbsError({0, 1, 0}, 1e-6F));
}

TEST_CASE("Bounds and area agree with moving every triangle", "[placement]") {
    const bool uneven = GENERATE(false, true);
    // The second is enough for the area to be approximated.
    const auto [triangles, placements, tolerance] =
        GENERATE(table<std::uint32_t, int, double>({{500, 40, 1e-6}, {50'000, 260, 1e-4}}));
    const Scene scene = scattered_scene(triangles, placements, uneven);
    Box3d bounds;
    double area = 0;
    for (const Placement& placement : scene.root.placements) {
        const M44d matrix(placement.parent_from_group);
        for (const Triangle& triangle : scene.meshes[0].triangles) {
            std::array<V3d, 3> p;
            for (std::size_t i = 0; i < 3; ++i) {
                p[i] = V3d(scene.meshes[0].positions[triangle[i]]) * matrix;
                bounds.extendBy(p[i]);
            }
            area += (p[1] - p[0]).cross(p[2] - p[0]).length() / 2;
        }
    }
    const Box3d found = placed_bounds(scene);
    CHECK(found.min.equalWithAbsError(bounds.min, 1e-12));
    CHECK(found.max.equalWithAbsError(bounds.max, 1e-12));
    CHECK(placed_area(scene) == Approx(area).epsilon(tolerance));
}

TEST_CASE("A scene without triangles has empty bounds", "[placement]") {
    CHECK(placed_bounds({}).isEmpty());
    CHECK(placed_bounds({.meshes = {{}}, .root = {.meshes = {0}}}).isEmpty());
}

TEST_CASE("Deep nesting does not overflow the stack", "[placement]") {
    const Scene scene = nested_scene({.meshes = {0}}, max_group_depth - 1, 1);
    CHECK(place_meshes(scene).at(0).world_from_mesh.translation() == V3d(max_group_depth - 1, 0, 0));
}

TEST_CASE("Ten million placements are allowed", "[placement]") {
    CHECK(placed_triangle_count(nested_scene({.meshes = {0}}, 7, 10)) == 10'000'000);
}

TEST_CASE("Levels that each place the last twice are refused", "[placement]") {
    const std::uint32_t levels = GENERATE(50U, 64U, 2000U);
    CHECK_THROWS_AS(place_meshes(nested_scene({.meshes = {0}}, levels, 2)), Error);
    CHECK_THROWS_AS(place_lights(nested_scene({.lights = {PointLight{}}}, levels, 2)), Error);
    CHECK_THROWS_AS(placed_bounds(nested_scene({}, levels, 2)), Error);
}

TEST_CASE("Each limit on placements is named, and only what is past it is refused", "[placement]") {
    struct Case {
        Group group;
        std::uint64_t limit;
        const char* what;
    };
    for (const Case& limited :
         {Case{{.meshes = {0}}, max_placed_objects, "meshes"},
          Case{{.lights = {PointLight{}}}, max_placed_lights, "lights"},
          Case{{.lights = {SunLight{}}}, max_placed_suns, "suns and directional lights"}}) {
        // Level k places 2^k copies, so the bits of the limit add up to it.
        Scene scene = nested_scene(limited.group, 31, 2);
        scene.root.placements.clear();
        for (std::uint32_t level = 0; level < 32; ++level) {
            if ((limited.limit >> level & 1U) != 0) {
                scene.root.placements.push_back({level});
            }
        }
        CHECK_NOTHROW(check_placements(scene));
        scene.root.placements.push_back({0});
        CHECK_THROWS_WITH(check_placements(scene), std::string("the scene places more ") + limited.what +
                                                       " than the limit of " + std::to_string(limited.limit));
    }
    CHECK_THROWS_WITH(check_placements(nested_scene({}, 26, 2)),
                      "the scene places more instances than the limit of 100000000");
    CHECK_THROWS_WITH(check_placements(nested_scene({}, max_group_depth, 1)),
                      "the scene places more levels of nested instances than the limit of 100000");
}

TEST_CASE("Uses are counted through all levels, and not in groups that nothing places", "[placement]") {
    Scene scene = nested_scene({.meshes = {0, 0}}, 3, 5);
    scene.meshes.emplace_back();
    scene.groups.push_back({.meshes = {0, 1}, .lights = {SunLight{}}});
    const auto any = [](const Light& /*light*/) { return true; };
    CHECK(count_mesh_uses(scene) == std::vector<std::uint32_t>{250, 0});
    CHECK_FALSE(places_light(scene, any));
    scene.root.placements.push_back({4});
    CHECK(count_mesh_uses(scene) == std::vector<std::uint32_t>{251, 1});
    CHECK(places_light(scene, any));
}

TEST_CASE("Only what is placed out of range is refused, however loose the quick bound is", "[placement]") {
    // Each turn widens the quick bound by 41%, and moves nothing outward.
    Scene scene = nested_scene({.meshes = {0}}, 200, 1);
    for (Group& group : scene.groups) {
        for (Placement& placement : group.placements) {
            placement.parent_from_group = M44f().rotate(V3f(0, 0, 0.785F));
        }
    }
    scene.root.placements[0].parent_from_group.setScale(1e17F);
    CHECK_NOTHROW(check_reach(scene));
    scene.groups[1].placements[0].parent_from_group.setScale(100);
    CHECK_THROWS_WITH(check_reach(scene), "instances reach beyond the limit of 1e+18 on coordinates");
}

TEST_CASE("Cycles and missing meshes are refused", "[placement]") {
    CHECK_THROWS_AS(check_placements({.groups = {{.placements = {{0}}}}}), Error);
    CHECK_THROWS_AS(check_placements({.root = {.meshes = {0}}}), Error);
}

TEST_CASE("Scales that multiply beyond a float are refused", "[placement]") {
    Scene scene = nested_scene({.meshes = {0}}, 40, 1);
    for (Group& group : scene.groups) {
        for (Placement& placement : group.placements) {
            placement.parent_from_group.setScale(1e10F);
        }
    }
    CHECK_THROWS_AS(place_meshes(scene), Error);
}

TEST_CASE("A warning is kept once, with its count", "[warnings]") {
    Warnings warnings;
    warnings.add("b");
    warnings.add("a");
    warnings.add("never", 0);
    warnings.add("b", 2);
    CHECK(warnings.lines() == std::vector<std::string>{"b (3 times)", "a"});
}

}  // namespace
}  // namespace raykiln
