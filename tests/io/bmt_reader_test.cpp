#include <cmath>
#include <sstream>

#include "io/scene_bytes.h"
#include "raykiln/scene/placement.h"
#include "support/catch.h"
#include "support/data.h"

namespace raykiln::test {
namespace {

Scene clean_scene(const std::string& bytes) {
    Outcome outcome = try_reading(bytes);
    require_clean(outcome);
    return outcome.scene;
}

TEST_CASE("BMT cameras and lights", "[bmt]") {
    const Scene scene = clean_scene(bmt_of_every_kind());
    CHECK(scene.format == "bmt");
    const Camera& camera = scene.cameras.at(0);
    CHECK(std::tuple(camera.eye, camera.look_at, camera.up) ==
          std::tuple(V3f(0, 1, 5), V3f(0, 1, 0), V3f(0, 1, 0)));
    CHECK(V3f(camera.fov_degrees, camera.aspect, camera.lens_radius) == V3f(30, 2, 0.25F));

    const std::vector<Light>& lights = scene.root.lights;
    CHECK(std::get<AmbientLight>(lights.at(0)).radiance == Rgb(1, 2, 3));
    CHECK(std::get<SunLight>(lights.at(1)).direction == V3f(0, -2, 0));
    CHECK(std::get<SunLight>(lights.at(1)).diameter_degrees == 0);
    CHECK(std::get<PointLight>(lights.at(2)).position == V3f(4, 5, 6));
    const auto spot = std::get<SpotLight>(lights.at(3));
    CHECK(std::tuple(spot.intensity, spot.position, spot.direction) ==
          std::tuple(Rgb(1, 2, 3), V3f(4, 5, 6), V3f(0, 0, -1)));
    CHECK(V2f(spot.inner_degrees, spot.outer_degrees) == V2f(20, 60));
    CHECK(std::get<SunLight>(lights.at(4)).diameter_degrees == 0.5F);
}

TEST_CASE("BMT cameras that look straight down or up, or are in an instance", "[bmt]") {
    const Scene scene = clean_scene(bmt_file(
        camera_record({0, 1, 0}, {0, 0, 0}) + camera_record({0, 0, 0}, {0, 1, 0}) + "i" + u32(0) +
        floats({0, -2, 0, 7, 2, 0, 0, 0, 0, 0, 2, 0}) + camera_record({0, 0, 1}, {0, 0, 0}, 40, 1, 0.5F) +
        "i" + u32(0) + "I" + u32(0) + moved_by(1, 1, 1)));
    REQUIRE(scene.cameras.size() == 3);
    CHECK(scene.cameras[0].up == V3f(0, 0, -1));
    CHECK(scene.cameras[1].up == V3f(0, 0, 1));
    CHECK(scene.cameras[2].eye == V3f(7, 0, 2));
    CHECK(scene.cameras[2].up == V3f(-1, 0, 0));
    CHECK(scene.cameras[2].lens_radius == 1);
}

TEST_CASE("BMT materials map onto the one model", "[bmt]") {
    const Scene scene = clean_scene(bmt_of_every_kind());
    const Material& diffuse = scene.materials.at(0);
    const auto checker = std::get<CheckerTexture>(scene.textures.at(diffuse.base_color.texture));
    CHECK(std::tuple(checker.even, checker.odd, checker.squares) ==
          std::tuple(Rgb(1, 0, 0), Rgb(0, 0, 1), V2f(2, 3)));
    CHECK(diffuse.base_color.factor == Rgb(1));
    CHECK(diffuse.specular.factor == 0);

    const Material& coupled = scene.materials.at(1);
    CHECK(V2f(coupled.specular.factor, coupled.roughness.factor) == V2f(1, 0));
    CHECK(coupled.specular_color.factor == Rgb(2));

    const Material& cook_torrance = scene.materials.at(2);
    CHECK(cook_torrance.specular_color.factor == Rgb(1, 2, 4));
    CHECK(std::get<RampTexture>(scene.textures.at(cook_torrance.roughness.texture)).top == Rgb(0.75F));

    const Material& pbr = scene.materials.at(3);
    CHECK(pbr.emission.factor == Rgb(3, 4, 5));
    CHECK(std::vector{pbr.metallic.factor, pbr.roughness.factor, pbr.specular.factor, pbr.ior.factor,
                      pbr.transmission.factor} == std::vector{0.1F, 0.2F, 0.6F, 1.7F, 0.8F});

    const Material defaults = clean_scene(bmt_file(material_record(0, u16(256)))).materials.at(0);
    CHECK(defaults.base_color.factor == Rgb(0.5F));
    CHECK(V3f(defaults.roughness.factor, defaults.specular.factor, defaults.ior.factor) ==
          V3f(0.5F, 1, 1.5F));
}

TEST_CASE("A BMT material that is not understood is grey, and reading goes on", "[bmt]") {
    const auto [data, cause] = GENERATE(table<std::string, std::string>({
        {"", "empty"},
        {u16(77), "unknown material type 77"},
        {u16(1) + "v" + floats({1, 1, 1}), "albedo does not start with 'c'"},
        {u16(1) + "c" + floats({1}), "truncated"},
        {u16(1) + "c" + floats({1, NAN, 1}), "albedo is not finite"},
        {u16(1) + "C" + u16(9), "unknown texture type 9"},
        {u16(3), "'super'"},
    }));
    const Outcome outcome = try_reading(bmt_file(material_record(0, data) + triangle_record()));
    CAPTURE(outcome.warnings, cause);
    CHECK(mentions(outcome.warnings, cause));
    CHECK(outcome.scene.materials.at(0).base_color.factor == Rgb(0.5F));
    CHECK(placed_triangle_count(outcome.scene) == 1);
}

TEST_CASE("BMT values out of range are clamped, with one counted warning", "[bmt]") {
    const Outcome outcome = try_reading(bmt_file(material_record(0, u16(1) + "c" + floats({2, -1, 0.5F}))));
    CHECK(outcome.scene.materials.at(0).base_color.factor == Rgb(1, 0, 0.5F));
    CHECK(outcome.warnings ==
          "a.bmt: byte 16: clamped a material's albedo to the range from 0 to 1 (2 times)\n");
}

TEST_CASE("BMT records of one vertex format share a mesh", "[bmt]") {
    const Scene scene = clean_scene(bmt_of_every_kind());
    REQUIRE(scene.root.meshes == std::vector<std::uint32_t>{0, 1, 2, 3});
    CHECK(scene.meshes[0].materials == std::vector<std::uint32_t>{3, 1, 1, 1});
    CHECK(scene.meshes[1].normals.at(2) == V3f(0, 0, 3));
    CHECK(scene.meshes[2].uvs.at(1) == V2f(0.3F, 0.4F));
    const Mesh& full = scene.meshes[3];
    CHECK(std::tuple(full.positions.at(1), full.normals.at(1), full.uvs.at(1)) ==
          std::tuple(V3f(1, 0, 7), V3f(0, 1, 1), V2f(1, 0)));
    CHECK(full.triangles == std::vector<Triangle>{{2, 0, 1}});
}

TEST_CASE("BMT instances nest, and a placement replaces the definition's matrix", "[bmt]") {
    const Scene scene = clean_scene(bmt_of_every_kind());
    const std::vector<MeshInstance> placed = place_meshes(scene);
    REQUIRE(placed.size() == 7);
    CHECK(V3d(1, 0, 0) * placed[4].world_from_mesh == V3d(11, 0, 0));
    CHECK(V3d(1, 0, 0) * placed[5].world_from_mesh == V3d(11, 20, 0));
    CHECK(V3d(1, 0, 0) * placed[6].world_from_mesh == V3d(0, -2, 30));
    CHECK(std::get<PointLight>(place_lights(scene).at(6)).position == V3f(0, 0, 31));
}

TEST_CASE("A BMT definition inherits the material, and restores it", "[bmt]") {
    const Scene scene =
        clean_scene(bmt_file("i" + u32(0) + moved_by(0, 0, 0) + triangle_record() +
                             material_record(0, u16(1) + "c" + floats({1, 1, 1})) + triangle_record() + "i" +
                             u32(0) + triangle_record() + "B" + u32(0) + triangle_record()));
    for (const Mesh& mesh : scene.meshes) {
        CHECK(scene.materials.at(mesh.materials.at(0)).base_color.factor == Rgb(0.5F));
        CHECK(scene.materials.at(mesh.materials.at(1)).base_color.factor == Rgb(1));
    }
    CHECK(scene.meshes.size() == 2);
}

TEST_CASE("Faces that are not finite are dropped, and zero normals repaired", "[bmt]") {
    const Outcome outcome = try_reading(
        bmt_file("m" + u8(1) + u32(4) + u32(2) +
                 floats({0, 0, 0, 0, 0, 0, 1, 0, 0, NAN, 0, 0, 0, 1, 0, 0, 1, 1, INFINITY, 0, 0, 0, 0, 1}) +
                 u32(0) + u32(1) + u32(3) + u32(0) + u32(1) + u32(2) + "p" + u8(0) + u16(4) +
                 floats({0, 0, 0, 1, 0, 0, 1, 1, 0, NAN, 1, 0})));
    CHECK(placed_triangle_count(outcome.scene) == 1);
    const Mesh& mesh = outcome.scene.meshes.at(0);
    CHECK(mesh.triangles == std::vector<Triangle>{{0, 1, 2}});
    CHECK(mesh.normals == std::vector<V3f>{{0, 0, 1}, {0, 0, 1}, {0, 1, 1}, {0, 0, 1}});
    CHECK(outcome.warnings ==
          "a.bmt: dropped a face with a corner that is not finite or is beyond 1e18 (2 times)\n"
          "a.bmt: repaired a normal that is zero or not finite (2 times)\n");
}

TEST_CASE("BMT extensions and singular placements are skipped, with a warning", "[bmt]") {
    const Outcome outcome =
        try_reading("BMT" + u8(1) + "xNAME" + sized("abc") + "i" + u32(0) + floats(std::vector<float>(12)) +
                    triangle_record() + "i" + u32(0) + "I" + u32(0) + moved_by(0, 0, 0));
    CHECK(placed_triangle_count(outcome.scene) == 1);
    CHECK(outcome.warnings ==
          "a.bmt: byte 4: skipped the unknown extension 'NAME'\n"
          "a.bmt: byte 16: dropped a placement whose matrix is singular\n");
}

TEST_CASE("Sponza is the same as BMT and as PLY", "[bmt][ply]") {
    const auto bmt = data_file("bmt/sponza.bmt");
    const auto ply = data_file("meshes/sponza.ply");
    if (bmt && ply) {
        Warnings warnings;
        const Scene scene = read_scene(*bmt, warnings);
        const Scene twin = read_scene(*ply, warnings);
        CHECK(placed_triangle_count(scene) == 262'267);
        CHECK(placed_triangle_count(twin) == 262'267);
        CHECK(placed_bounds(scene) == placed_bounds(twin));
        CHECK(placed_area(scene) == Approx(placed_area(twin)));
        CHECK(warnings.lines().empty());
    }
}

}  // namespace
}  // namespace raykiln::test
