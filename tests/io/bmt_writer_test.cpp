#include <sstream>

#include "io/scene_bytes.h"
#include "raykiln/scene/placement.h"
#include "support/catch.h"
#include "support/temp_folder.h"

namespace raykiln::test {
namespace {

std::string as_bmt(const Scene& scene, Warnings& warnings) {
    std::ostringstream stream;
    write_bmt_version_0(scene, stream, warnings);
    return stream.str();
}

template <class T>
void describe(std::ostream& text, const Scene& scene, const Textured<T>& parameter) {
    text << parameter.factor << ' ';
    if (parameter.texture == no_texture) {
        return;
    }
    if (const auto* checker = std::get_if<CheckerTexture>(&scene.textures.at(parameter.texture))) {
        text << checker->even << checker->odd << checker->squares;
    } else {
        const auto& ramp = std::get<RampTexture>(scene.textures.at(parameter.texture));
        text << ramp.bottom << ramp.top;
    }
}

/// Every placed triangle with all that shades it, however it is numbered and grouped.
std::string describe_surfaces(const Scene& scene) {
    std::ostringstream text;
    text << std::hexfloat;
    for (const MeshInstance& instance : place_meshes(scene)) {
        const Mesh& mesh = scene.meshes[instance.mesh];
        for (std::size_t face = 0; face < mesh.triangles.size(); ++face) {
            for (const std::uint32_t v : mesh.triangles[face]) {
                text << V3d(mesh.positions[v]) * instance.world_from_mesh
                     << (mesh.normals.empty() ? V3f(0) : mesh.normals[v])
                     << (mesh.uvs.empty() ? V2f(0) : mesh.uvs[v]);
            }
            const Material& m = scene.materials.at(mesh.materials[face]);
            for (const Textured<Rgb>& color : {m.base_color, m.emission, m.specular_color}) {
                describe(text, scene, color);
            }
            for (const Textured<float>& number :
                 {m.metallic, m.roughness, m.specular, m.ior, m.transmission}) {
                describe(text, scene, number);
            }
            text << '\n';
        }
    }
    return text.str();
}

TEST_CASE("A scene survives being written as BMT version 0", "[bmt]") {
    const Scene scene = try_reading(bmt_of_every_kind() + "B" + u32(0) + triangle_record()).scene;
    Warnings warnings;
    const std::string bytes = as_bmt(scene, warnings);
    const Outcome copy = try_reading(bytes);
    require_clean(copy);
    CHECK(warnings.lines().empty());
    CHECK(describe_surfaces(copy.scene) == describe_surfaces(scene));
    CHECK(placed_triangle_count(copy.scene) == 11);
    CHECK(place_lights(copy.scene).size() == 7);
    CHECK(copy.scene.groups.size() == 2);

    // The camera and the lights have only one spelling.
    const std::vector<std::string> records = records_of_every_kind();
    for (std::size_t i = 0; i < 6; ++i) {
        CHECK(mentions(bytes, records[i]));
    }
}

TEST_CASE("The writer of version 0 folds in what it can, and warns of the rest", "[bmt]") {
    const Scene scene{.up_axis = UpAxis::z,
                      .materials = {{.base_color = {Rgb(0.5F), 0}},
                                    {.base_color = {Rgb(0.5F), 1},
                                     .metallic = {1},
                                     .specular_color = {Rgb(2)},
                                     .thin = true}},
                      .textures = {RampTexture{}, ImageTexture{.path = "wood.png", .wrap_u = Wrap::clamp}},
                      .cameras = {{.name = "top", .up = {1, 0, 0}, .ortho_height = 2, .focus_distance = 5}}};
    const TempFolder folder;
    Warnings warnings;
    write_bmt_version_0(scene, folder / "a.bmt", warnings);
    for (const char* cause : {"Z is up", "name", "up vector", "orthographic", "specular colour",
                              "factor on the image", "not found", "parts of a material", "sampler"}) {
        CAPTURE(cause);
        CHECK(mentions(joined(warnings), cause));
    }
    const Scene copy = read_scene(folder / "a.bmt", warnings);
    CHECK(copy.cameras.at(0).look_at == V3f(0, 0, -4));
    CHECK(std::get<RampTexture>(copy.textures.at(0)).top == Rgb(0.5F));
    CHECK(std::get<ImageTexture>(copy.textures.at(1)).path == "wood.png");
}

TEST_CASE("Version 0 warns once of a material that loses only its name", "[bmt]") {
    Warnings warnings;
    as_bmt({.materials = {{.name = "oak"}}}, warnings);
    CHECK((warnings.lines().size() == 1 && mentions(joined(warnings), "left out the name")));
}

TEST_CASE("Version 0 keeps the view of a camera whose focus it cannot hold", "[bmt]") {
    const Camera camera{.eye = V3f(1e4F), .look_at = {0, 5000, 0}, .focus_distance = GENERATE(1e-9F, 1e-3F)};
    const TempFolder folder;
    Warnings warnings;
    write_bmt_version_0({.cameras = {camera}}, folder / "a.bmt", warnings);
    CHECK(mentions(joined(warnings), "focus"));
    CHECK(read_scene(folder / "a.bmt", warnings).cameras.at(0).look_at == camera.look_at);
}

TEST_CASE("A scene that cannot be written leaves the old file", "[bmt]") {
    const TempFolder folder;
    write_file(folder / "a.bmt", "old");
    const Scene scene{.meshes = {{.triangles = {{0, 1, 2}}, .materials = {0}}}, .root = {.meshes = {0}}};
    Warnings warnings;
    CHECK_THROWS_AS(write_bmt_version_0(scene, folder / "a.bmt", warnings), Error);
    CHECK(file_contents(folder / "a.bmt") == "old");
}

}  // namespace
}  // namespace raykiln::test
