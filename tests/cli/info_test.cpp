#include <nlohmann/json.hpp>

#include "cli/run.h"
#include "raykiln/scene/placement.h"
#include "shapes.h"

namespace raykiln::test {
namespace {

using Json = nlohmann::json;

/// A 2 x 2 square with a lamp: as it is, and again three times as large at x = 10.
Scene two_squares() {
    Scene scene{.root = {.lights = {SunLight{}}},
                .cameras = {{.eye = {-1, 2, 8}, .aspect = 2, .lens_radius = 0.5F}}};
    samples::put(scene, samples::quad(V3f(0), {1, 0, 0}, {0, 1, 0}), {});
    scene.groups[0].lights = {PointLight{.intensity = Rgb(4), .position = {0, 0, 1}}};
    scene.root.placements.push_back({0, samples::pose({10, 0, 0}, V3d(3))});
    return scene;
}

TEST_CASE("The JSON keys are a promise", "[info]") {
    const TempFolder folder;
    const Outcome outcome = run({"info", saved(two_squares(), folder / "two.bmt"), "--json"});
    CHECK(outcome.code == 0);
    CHECK(Json::parse(outcome.out) == Json::parse(R"({
        "format": "bmt", "triangles": 4, "bounds": {"min": [-1, -3, 0], "max": [13, 3, 0]}, "area": 40,
        "meshes": [{"name": "", "triangles": 2}], "nodes": [{"name": ""}, {"name": ""}],
        "materials": [{"name": ""}],
        "cameras": [{"name": "", "eye": [-1, 2, 8], "look_at": [0, 0, 0], "up": [0, 1, 0], "fov": 40,
                     "ortho": null, "aspect": 2, "lens_radius": 0.5, "focus": null, "exposure": 0}],
        "lights": [{"type": "directional", "irradiance": [1, 1, 1], "direction": [0, -1, 0], "diameter": 0},
                   {"type": "point", "intensity": [4, 4, 4], "position": [0, 0, 1]},
                   {"type": "point", "intensity": [4, 4, 4], "position": [10, 0, 3]}],
        "warnings": []})"));
}

TEST_CASE("The text gives each camera as options", "[info]") {
    const TempFolder folder;
    CHECK(run({"info", saved(two_squares(), folder / "two.bmt")}).out == R"(format         bmt
triangles      4
bounds         -1,-3,0 to 13,3,0
area           40
meshes         1
nodes          2
materials      1
cameras        1
  0            --eye -1,2,8 --look-at 0,0,0 --up 0,1,0 --fov 40 --lens-radius 0.5
lights         3
  directional  1
  point        2
warnings       0
)");
}

TEST_CASE("Meshes, nodes and materials are listed by name", "[info]") {
    const TempFolder folder;
    Scene scene;
    samples::put(scene, samples::quad(V3f(0), {1, 0, 0}, {0, 1, 0}), {.name = "rubber"});
    scene.meshes[0].name = "tyre \"A\"";
    scene.groups.push_back({.placements = {make_placement(0, {}, "left"), make_placement(0, {}, "right")}});
    scene.root.placements = {make_placement(1, {}, "front"), make_placement(1, {}, "rear")};
    const Json info = Json::parse(run({"info", "--json", saved(scene, folder / "car.bmt")}).out);
    CHECK(info["meshes"] == Json::parse(R"([{"name": "tyre \"A\"", "triangles": 2}])"));
    CHECK(info["materials"] == Json::parse(R"([{"name": "rubber"}])"));
    CHECK(info["nodes"] ==
          Json::parse(R"([{"name": "front"}, {"name": "left"}, {"name": "right"}, {"name": "rear"}])"));
}

TEST_CASE("Coordinates are the file's own far from the origin, and tidy near it", "[info]") {
    const TempFolder folder;
    const auto [centre, bounds, camera] = GENERATE(table<V3d, std::string, std::string>({
        {V3d(0), "-0.1,-1.6,0 to 0.1,1.6,0", "--eye 0.3,0,8.1 --look-at 0,0,0"},
        {V3d(4157222.25, 664789.31, -5400000.123),
         "4157222.15,664787.71,-5400000.123 to 4157222.35,664790.91,-5400000.123",
         "--eye 4157222.25,664789.31,-5399990.987654 --look-at 4157222.25,664789.31,-5400000.123"},
    }));
    const V3d eye = centre == V3d(0) ? V3d(V3f(0.3F, 0, 8.1F)) : V3d(centre.x, centre.y, -5399990.987654);
    Scene scene{.root = {.lights = {with_position(PointLight{}, centre)}},
                .cameras = {{.eye = eye, .look_at = centre, .fov_degrees = 30.2F}}};
    samples::put(scene, samples::quad(V3f(0), {0.1F, 0, 0}, {0, 1.6F, 0}), {});
    scene.root.placements = {make_placement(0, M44d().setTranslation(centre))};
    const std::string path = saved(scene, folder / "site.bmt");

    const std::string text = run({"info", path}).out;
    CAPTURE(text);
    CHECK(mentions(text, bounds + '\n'));
    CHECK(mentions(text, camera + " --up 0,1,0 --fov 30.2\n"));
    const Json info = Json::parse(run({"info", path, "--json"}).out);
    const Json point{centre.x, centre.y, centre.z};
    CHECK(info["cameras"][0]["look_at"] == point);
    CHECK(info["cameras"][0]["fov"] == 30.2);
    CHECK(info["lights"][0]["position"] == point);
    CHECK(info["bounds"]["min"][0] == std::stod(bounds));
}

TEST_CASE("An empty scene has no bounds", "[info]") {
    const TempFolder folder;
    const Json info = Json::parse(run({"info", "--json", saved({}, folder / "void.bmt")}).out);
    CHECK(info["bounds"].is_null());
    CHECK(info["triangles"] == 0);
    CHECK(info["cameras"] == Json::array());
}

TEST_CASE("Names that are not UTF-8, or hold quotes, stay text in JSON", "[info]") {
    const TempFolder folder;
    Scene scene = two_squares();
    scene.textures = {ImageTexture{.path = "caf\xE9 \"1\".png"}};
    scene.materials[0].base_color = {Rgb(1), 0};
    const std::string path = saved(scene, folder / "sc\xE8ne.bmt");

    const Outcome outcome = run({"info", path, "--json"});
    CHECK(outcome.code == 0);
    CHECK(mentions(Json::parse(outcome.out)["warnings"].at(0).get<std::string>(), " \"1\".png"));
    CHECK(run({"info", path, "--strict"}).code == 1);
}

TEST_CASE("An answer that cannot be printed is a failure", "[info]") {
    std::ostream broken(nullptr);
    std::ostringstream err;
    CHECK(cli::run_program({"info", sample_scene("box")}, {broken, err}) == cli::ExitCode::failed);
    CHECK(mentions(err.str(), "standard output"));
}

}  // namespace
}  // namespace raykiln::test
