// The files in data/blender are exports from Blender 5.0. The expected values are those that were set there.

#include <algorithm>
#include <map>

#include "io/text_files.h"
#include "raykiln/scene/placement.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

std::filesystem::path export_path(const std::string& name) {
    return RAYKILN_SOURCE_DIR "/tests/data/" + name;
}

Scene read_export(const std::string& name) {
    const Outcome outcome = try_reading(file_contents(export_path(name)), export_path(name));
    require_clean(outcome);
    return outcome.scene;
}

const Material& material_called(const Scene& scene, std::string_view name) {
    const auto found = std::ranges::find(scene.materials, name, &Material::name);
    REQUIRE(found != scene.materials.end());
    return *found;
}

void check_principled_values(const Scene& scene) {
    struct Principled {
        std::string name;
        Rgb color;
        float metallic, roughness, alpha, specular_level;
    };
    const Rgb gold(0.9F, 0.55F, 0.15F);
    const Rgb grey(0.8F);
    for (const Principled& set : std::vector<Principled>{{"plastic", {0.8F, 0.1F, 0.1F}, 0, 0.7F, 1, 0.5F},
                                                         {"metal", gold, 1, 0.25F, 1, 0.5F},
                                                         {"half", gold, 0.4F, 1, 1, 0.5F},
                                                         {"foil", gold, 1, 0, 0.5F, 0.5F},
                                                         {"bare", gold, 0.75F, 0.5F, 1, 0},
                                                         {"veil", grey, 0, 0.5F, 0.4F, 0.5F},
                                                         {"gone", grey, 0, 0.5F, 0, 0.5F},
                                                         {"matte", grey, 0, 0.5F, 1, 0},
                                                         {"dull", grey, 0, 0.5F, 1, 0.25F},
                                                         {"shiny", grey, 0, 0.5F, 1, 1}}) {
        CAPTURE(set.name);
        const Material& material = material_called(scene, set.name);
        CHECK(material.base_color.factor.equalWithAbsError(set.color, 1e-5F));
        CHECK(material.metallic.factor == Approx(set.metallic));
        CHECK(material.roughness.factor == Approx(set.roughness).margin(1e-5));
        CHECK(material.opacity.factor == Approx(set.alpha));
        CHECK((material.alpha_mode == AlphaMode::blend) == (set.alpha < 1));
        CHECK(material.specular.factor * material.specular_color.factor.x == Approx(2 * set.specular_level));
        CHECK(material.transmission.factor == 0);
    }
    const Material& lamp = material_called(scene, "lamp");
    CHECK((lamp.emission.factor == Rgb(3, 1.5F, 0.75F) && lamp.emits_from_back));
}

/// The position and the shading normal of each corner of each placed triangle.
std::vector<std::pair<V3d, V3d>> shaded_corners(const Scene& scene, double scale) {
    std::vector<std::pair<V3d, V3d>> corners;
    for (const MeshInstance& instance : place_meshes(scene)) {
        const M44d& world_from_mesh = instance.world_from_mesh;
        const Mesh& mesh = scene.meshes[instance.mesh];
        for (const Triangle& triangle : mesh.triangles) {
            for (const std::uint32_t vertex : triangle) {
                V3d normal;
                world_from_mesh.inverse().transposed().multDirMatrix(V3d(mesh.normals.at(vertex)), normal);
                corners.emplace_back(V3d(mesh.positions[vertex]) * world_from_mesh * scale,
                                     normal.normalized());
            }
        }
    }
    return corners;
}

void check_same_corners(const Scene& scene, const Scene& twin, double scale = 1) {
    const auto corners = shaded_corners(scene, scale);
    const auto expected = shaded_corners(twin, 1);
    REQUIRE(corners.size() == expected.size());
    const double tolerance = 1e-5 * placed_bounds(twin).size().length();
    for (const auto& corner : corners) {
        CAPTURE(corner.first, corner.second);
        CHECK(std::ranges::any_of(expected, [&](const auto& other) {
            return (other.first - corner.first).length() < tolerance &&
                   (other.second - corner.second).length() < 2e-3;
        }));
    }
}

Material material_of_library(const std::string& library, const std::string& model_comment = "") {
    const TempFolder folder;
    write_file(folder / "a.mtl", library);
    const Outcome outcome = try_reading(
        model_comment + "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", folder / "a.obj");
    require_clean(outcome);
    return outcome.scene.materials.at(0);
}

TEST_CASE("Blender's Principled BSDF comes back from OBJ and FBX", "[blender]") {
    for (const std::string name : {"materials.obj", "materials-pbr.obj", "materials.fbx"}) {
        CAPTURE(name);
        check_principled_values(read_export("blender/" + name));
    }
    const Scene pbr = read_export("blender/materials-pbr.obj");
    const Material& glass = material_called(pbr, "glass");
    CHECK((glass.transmission.factor == 1 && !glass.thin && glass.ior.factor == 1.33F &&
           glass.roughness.factor == 0.1F));
    CHECK(material_called(pbr, "coat").clearcoat.factor == 0.5F);
}

TEST_CASE("Blender's libraries are known without their comment", "[blender]") {
    const TempFolder folder;
    const auto without_comment = [](const std::string& name) {
        const std::string text = file_contents(export_path("blender/" + name));
        return text.substr(text.find(".org\n") + 5);
    };
    for (const std::string stem : {"materials", "materials-pbr"}) {
        CAPTURE(stem);
        write_file(folder / (stem + ".mtl"), without_comment(stem + ".mtl"));
        check_principled_values(try_reading(without_comment(stem + ".obj"), folder / "a.obj").scene);
    }
}

TEST_CASE("Each generation of Blender's OBJ exporter has its own meaning of Ns", "[blender]") {
    const std::string header = "# Blender MTL File: 'a 1.5.blend'\n# Material Count: 1\n";
    const auto library = [](const std::string& exponent, const std::string& ior) {
        return "newmtl m\nNs " + exponent + "\nKa 1 1 1\nKd 0.8 0.8 0.8\nKs 0.5 0.5 0.5\nKe 0 0 0\nNi " +
               ior + "\nd 1\nillum 2\n";
    };
    CHECK(material_of_library(header + library("225", "1.45")).roughness.factor == Approx(0.5));
    CHECK(material_of_library(library("323.999994", "1.45")).roughness.factor == Approx(0.4));
    CHECK(material_of_library(header + library("250", "1.45"), "# Blender v3.1.0 OBJ File: ''\n")
              .roughness.factor == Approx(0.5));
    const Material uneven =
        material_of_library(header + library("100", "1.45"), "# Blender v2.83.0 OBJ File: ''\n");
    CHECK((uneven.roughness.factor == Approx(2.0 / 3) && uneven.ior.factor == 1.5F));
    // Up to 2.79 it is a Phong exponent.
    for (const std::string comment : {"", "# Blender v2.79 (sub 0) OBJ File: ''\n"}) {
        CHECK(material_of_library(header + library("96.078431", "1"), comment).roughness.factor ==
              Approx(std::pow(2 / 98.078431, 0.25)));
    }
}

TEST_CASE("Classic glass and mirrors stay what they are, even in a library of Blender's", "[blender]") {
    const std::string start =
        "# Blender 4.2.0 MTL File: 'None'\nnewmtl m\nNs 1000\nKa 1 1 1\nKd 0 0 0\nKs 0.9 0.9 0.9\nKe 0 0 "
        "0\nNi 1.5\nd 1\n";
    CHECK(material_of_library(start + "illum 7").transmission.factor == 1);
    CHECK(material_of_library(start + "illum 6").transmission.factor == 1);
    CHECK(material_of_library(start + "illum 5").base_color.factor == Rgb(0.9F));
    CHECK(material_of_library("newmtl m\nKa 0 0 0\nKd 0 0 0\nKs 0.9 0.9 0.9\nNi 1.5\nillum 3")
              .base_color.factor == Rgb(0.9F));
}

TEST_CASE("Blender's maps take the place of their inputs", "[blender]") {
    for (const std::string name : {"maps.obj", "maps-embedded.fbx"}) {
        CAPTURE(name);
        const Scene scene = read_export("blender/" + name);
        const auto of = [&](const std::string& material) { return material_called(scene, material); };
        const auto texture = [&](std::uint32_t index) {
            return std::get<ImageTexture>(scene.textures.at(index));
        };
        CHECK((of("color").base_color.factor == Rgb(1) &&
               texture(of("color").base_color.texture).image->width == 4));
        CHECK((V2f(1, 1) * texture(of("moved").base_color.texture).image_from_uv)
                  .equalWithAbsError({2.25F, 3.1F}, 1e-5F));
        CHECK((of("rough").roughness.factor == 1 && !texture(of("rough").roughness.texture).srgb));
        CHECK((of("metal").metallic.factor == 1 && !texture(of("metal").metallic.texture).srgb));
        CHECK(
            (of("spec").specular_color.factor == Rgb(2) && !texture(of("spec").specular_color.texture).srgb));
        CHECK(texture(of("leaf").opacity.texture).channel == Channel::alpha);
        CHECK((of("solid").alpha_mode == AlphaMode::opaque && of("fade").alpha_mode == AlphaMode::blend));
        CHECK((of("bumpy").normal_map.factor == 0.5F && of("bumpy").normal_map.texture != no_texture));
        if (name.ends_with(".fbx")) {  // OBJ loses these.
            CHECK(of("glow").emission.factor == Rgb(2));
            const V2f turned(0.25F + 2 * std::cos(0.5F), 0.1F + 2 * std::sin(0.5F));
            CHECK((V2f(1, 0) * texture(of("turned").base_color.texture).image_from_uv)
                      .equalWithAbsError(turned, 1e-5F));
        }
    }
}

TEST_CASE("An FBX file's instances, skin and blend shape give the meshes that Blender evaluates",
          "[blender]") {
    const Scene scene = read_export("blender/shapes.fbx");
    check_same_corners(scene, read_export("blender/shapes.obj"), 0.01);
    CHECK((scene.meshes.size() == 3 && scene.root.placements.size() == 4));
    const Scene arm = read_export("cases/fbx-posed-skin.fbx");
    CHECK(placed_area(arm) == Approx(31281).epsilon(0.005));
    check_same_corners(arm, read_export("cases/fbx-posed-skin.twin.fbx"));
}

TEST_CASE("Blender's smooth FBX meshes are smooth", "[blender]") {
    check_same_corners(read_export("cases/fbx-smooth-normals.fbx"),
                       read_export("cases/fbx-smooth-normals.twin.fbx"));
    const Mesh ball = read_export("cases/fbx-vertex-normals.fbx").meshes.at(0);
    for (std::size_t i = 0; i < ball.positions.size(); ++i) {
        CHECK(ball.normals.at(i).dot(ball.positions[i].normalized()) > 0.999F);
    }
}

TEST_CASE("Blender's FBX cameras keep their view", "[blender]") {
    CHECK(read_export("cases/fbx-ortho-camera.fbx").cameras.at(0).ortho_height.value_or(0) == Approx(600));
    // A lens of 50 mm on a sensor 36 mm wide, at 16:9.
    const Camera camera = read_export("blender/shapes.fbx").cameras.at(0);
    CHECK(camera.fov_degrees == Approx(22.8952));
    CHECK(V3d(camera.eye).equalWithAbsError({100, 400, 1400}, 1e-3));
}

}  // namespace
}  // namespace raykiln::test
