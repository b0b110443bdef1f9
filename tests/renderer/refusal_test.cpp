// What a caller who builds a scene by hand can get wrong.

#include <cmath>
#include <functional>
#include <memory>
#include <stdexcept>

#include "pictures.h"
#include "raykiln/renderer/studio.h"
#include "raykiln/renderer/view.h"
#include "raykiln/scene/placement.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

std::string refusal_of(const std::function<void()>& call) {
    try {
        call();
    } catch (const Error& error) {
        return error.what();
    }
    return "accepted";
}

std::string refusal_of(const Scene& scene, const RenderSettings& settings) {
    Warnings warnings;
    return refusal_of([&] { const Renderer renderer(scene, settings, warnings); });
}

void check_starts(const std::string& text, const std::string& start) {
    INFO(text);
    CHECK(text.substr(0, start.size()) == start);
}

ImageTexture texture_of(const Image& image) { return {.image = std::make_shared<Image>(image)}; }

void place_twice(Scene& scene, int levels) {
    for (int level = 0; level < levels; ++level) {
        transform(scene, M44f());
        scene.root.placements.push_back(scene.root.placements[0]);
    }
}

struct Damage {
    const char* message;
    void (*apply)(Scene&);
};

const std::vector<Damage> damages{
    {"mesh 1: vertex 4 is out of range", [](Scene& s) { s.meshes[1].triangles[0][2] = 4; }},
    {"mesh 1: material 5 is out of range", [](Scene& s) { s.meshes[1].materials[1] = 5; }},
    {"mesh 1: there is not one material", [](Scene& s) { s.meshes[1].materials.clear(); }},
    {"mesh 1: an attribute does not have one", [](Scene& s) { s.meshes[1].normals.resize(3, V3f(1)); }},
    {"mesh 1: a coordinate of a position is nan", [](Scene& s) { s.meshes[1].positions[3].z = NAN; }},
    {"mesh 1: a texture coordinate is inf", [](Scene& s) { s.meshes[1].uvs[3].y = INFINITY; }},
    {"mesh 1: a vertex colour is nan", [](Scene& s) { s.meshes[1].colors.resize(4, Rgba(1, 1, 1, NAN)); }},
    {"material 2: texture 0 is out of range", [](Scene& s) { s.materials[2].opacity.texture = 0; }},
    {"material 2: roughness is nan", [](Scene& s) { s.materials[2].roughness.factor = NAN; }},
    {"material 2: emission is -1", [](Scene& s) { s.materials[2].emission.factor.z = -1; }},
    {"texture 0: an image of 2 x 2 with 3 channels cannot have 11 values",
     [](Scene& s) {
         s.textures = {texture_of({2, 2, 3, std::vector<float>(11)})};
     }},
    {"texture 0: a texel is nan",
     [](Scene& s) {
         s.textures = {texture_of({1, 1, 1, std::vector{NAN}})};
     }},
    {"texture 0: channel 4", [](Scene& s) { s.textures = {ImageTexture{.channel = Channel{4}}}; }},
    {"the root group: an environment has no image", [](Scene& s) { s.root.lights = {EnvironmentLight{}}; }},
    {"the root group: an image of 0 x 0",
     [](Scene& s) { s.root.lights = {EnvironmentLight{.image = std::make_shared<Image>()}}; }},
    {"the root group: a light's strength is nan", [](Scene& s) { s.root.lights = {PointLight{Rgb(NAN)}}; }},
    {"the root group: a light's direction is zero",
     [](Scene& s) { s.root.lights = {SunLight{.direction = V3f(0)}}; }},
    {"the root group: mesh 5 is out of range", [](Scene& s) { s.root.meshes.push_back(5); }},
    {"the root group: group 0 is out of range", [](Scene& s) { s.root.placements.push_back({}); }},
    {"the root group: an element of a placement's matrix is nan", [](Scene& s) { transform(s, M44f(NAN)); }},
    {"the root group: a placement's matrix is singular",
     [](Scene& s) {
         s.groups = {{}}, s.root.placements = {{0, M44f().setScale(V3f(1, 0, 1))}};
     }},
    {"group 0 is placed before it is defined", [](Scene& s) { s.groups = {{.placements = {{0}}}}; }},
    {"instances reach beyond the limit",
     [](Scene& s) { transform(s, M44f().setScale(1e10F)), transform(s, M44f().setScale(1e10F)); }},
    {"the scene places more meshes than the limit", [](Scene& s) { place_twice(s, 50); }},
    {"camera 0: the aspect ratio is 0", [](Scene& s) { s.cameras[0].aspect = 0; }}};

}  // namespace

TEST_CASE("A scene that is not sound is refused with the part and the cause", "[refusal]") {
    for (const Damage& damage : damages) {
        Scene scene = lamplit_room();
        damage.apply(scene);
        scene.cameras[0].eye = {0, 0, 1};
        scene.cameras[0].look_at = V3f(0);
        check_starts(refusal_of(scene, {}), damage.message);
        check_starts(refusal_of([&] { static_cast<void>(choose_view(scene)); }), damage.message);
    }
}

TEST_CASE("Questions about a scene check the indices that they follow", "[refusal]") {
    Scene scene = lamplit_room();
    scene.meshes[0].materials[0] = 5;
    check_starts(refusal_of([&] { static_cast<void>(has_lighting(scene)); }), "material 5 is out");
    scene.meshes[0].triangles[0][0] = 8;
    check_starts(refusal_of([&] { static_cast<void>(placed_bounds(scene)); }), "vertex 8 is out");
    check_starts(refusal_of([&] { static_cast<void>(placed_area(scene)); }), "vertex 8 is out");
}

TEST_CASE("Settings that give no picture are refused with their cause", "[refusal]") {
    const std::vector<std::pair<RenderSettings, std::string>> cases{
        {{.isa = "mmx"}, "this processor has no instruction set \"mmx\""},
        {{.size = {0, 1}}, "the image has no pixels"},
        {{.size = {1, 32769}}, "an image of 1 x 32769 is over the limit of 32768"},
        {{.clamp = NAN}, "the clamp is not above 0"},
        {{.noise = -1.0F}, "the noise is not above 0"},
        {{.filter = PixelFilter{3}}, "filter 3 is out of range"},
        {{.camera = {.eye = V3f(NAN)}}, "the camera: a coordinate is nan"},
        {{.camera = {.eye = V3f(0)}}, "the camera: it looks at its own eye"},
        {{.camera = {.up = {0, 0, 2}}}, "the camera: it looks at its own eye, or along its up vector"},
        {{.camera = {.fov_degrees = 180}}, "the camera: the field of view is 180"},
        {{.camera = {.lens_radius = 1, .focus_distance = 0}}, "the camera: the focus distance is 0"}};
    for (const auto& [settings, message] : cases) {
        check_starts(refusal_of({}, settings), message);
    }
    CHECK_THROWS_AS(choose_view({}, {.size = V2i(4, 0)}), std::invalid_argument);
}

TEST_CASE("A film or a pass that does not fit is refused", "[refusal]") {
    const Scene scene;
    Warnings warnings;
    const Renderer renderer(scene, {.size = {4, 4}}, warnings);
    const auto refusal = [&](const PixelWindow& window, const AovSet& aovs, const Pass& pass) {
        return refusal_of([&] {
            Film film(window, aovs);
            renderer.add_samples(film, pass);
        });
    };
    check_starts(refusal({0, 0, 5, 4}, {}, {0, 1}), "the film's window reaches outside");
    check_starts(refusal({-1, 0, 4, 4}, {}, {0, 1}), "the film's window reaches outside");
    check_starts(refusal({0, 0, 4, 4}, {Aov::depth}, {0, 1}), "the film does not have the layers");
    check_starts(refusal({3, 3, 1, 1}, {}, {0, 1}), "a film cannot have -2 x -2 pixels");
    check_starts(refusal({0, 0, 1 << 14, 1 << 15}, {}, {0, 1}), "a film cannot have 16384 x 32768 pixels");
    check_starts(refusal({0, 0, 4, 4}, {}, {2, 1}), "the samples must be a range");
    check_starts(refusal({0, 0, 4, 4}, {}, {0, max_samples + 1}), "the samples must be a range");
    check_starts(refusal({0, 0, 4, 4}, {}, {0, 1, {0, 0}}), "a shard's number");
    check_starts(refusal({2, 2, 2, 2}, {}, {0, 1}), "accepted");
}

}  // namespace raykiln::test
