#include <nlohmann/json.hpp>

#include "cli/run.h"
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
cameras        1
  0            --eye -1,2,8 --look-at 0,0,0 --up 0,1,0 --fov 40 --lens-radius 0.5
lights         3
  directional  1
  point        2
warnings       0
)");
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
