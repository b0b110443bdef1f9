#include "samples.h"

#include <array>

#include "shapes.h"

namespace raykiln::samples {
namespace {

/// A room after the Cornell box: Lambert walls and one emitter, so most of its light is indirect.
Scene box() {
    const V3f x(1, 0, 0);
    const V3f y(0, 1, 0);
    const V3f z(0, 0, 1);
    const Material white = matte(Rgb(0.75F));
    Scene scene{.cameras = {{.eye = {0, 1, 3.9F}, .look_at = y, .fov_degrees = 38, .aspect = 1}}};
    put(scene, quad(V3f(0), z, x), white);
    put(scene, quad(2.0F * y, x, z), white);
    put(scene, quad(y - z, x, y), white);
    put(scene, quad(y - x, y, z), matte({0.7F, 0.16F, 0.05F}));
    put(scene, quad(y + x, z, y), matte({0.06F, 0.35F, 0.45F}));
    put(scene, prism(4, 1), white, pose({-0.38, 0, -0.3}, {0.42, 1.15, 0.42}, 65));
    put(scene, prism(6, 1), white, pose({0.42, 0, 0.3}, {0.38, 0.5, 0.38}, 10));
    put(scene, quad(1.99F * y, 0.28F * x, 0.22F * z), emitter({16, 14, 11}));
    return scene;
}

/// One ball of each kind of surface, on a checkered floor under sun and sky.
Scene materials() {
    Scene scene{.textures = {CheckerTexture{.even = Rgb(0.15F), .odd = Rgb(0.6F), .squares = {40, 40}}},
                .root = {.lights = {AmbientLight{{0.35F, 0.42F, 0.55F}},
                                    SunLight{{2.4F, 2.2F, 1.9F}, {0.5F, -0.8F, -0.45F}, 25}}},
                .cameras = {{.eye = {0, 6, 14}, .look_at = {0, 0.8F, 0}, .fov_degrees = 20, .aspect = 2.5F}}};
    put(scene, quad(V3f(0), {0, 0, 30}, {30, 0, 0}), {.base_color = {Rgb(1), 0}});
    const std::array surfaces{matte({0.75F, 0.3F, 0.1F}), glaze({0.03F, 0.15F, 0.6F}, 0.15F), glass(),
                              metal({1, 0.75F, 0.35F}, 0.4F), metal(Rgb(0.9F), 0)};
    double x = -4.8;
    for (const Material& surface : surfaces) {
        put(scene, ball(24), surface, pose({x, 0.01, 0}));
        x += 2.4;
    }
    return scene;
}

/// Point, spot and directional lights, a ramp texture, and nested and mirrored instances that carry a light.
Scene lamps() {
    Scene scene{.textures = {RampTexture{.bottom = {0.8F, 0.7F, 0.6F}, .top = {0.1F, 0.2F, 0.5F}}},
                .root = {.lights = {SunLight{{0.25F, 0.3F, 0.5F}, {-0.4F, -0.6F, -0.7F}, 0},
                                    SpotLight{{45, 42, 36}, {0, 5, 3}, {0, -5, -3}, 10, 18}}},
                .cameras = {{.eye = {0, 3.5F, 9}, .look_at = {0, 1, 0}, .fov_degrees = 32}}};
    put(scene, quad(V3f(0), {0, 0, 8}, {8, 0, 0}), matte(Rgb(0.6F)));
    put(scene, quad({0, 2.5F, -2}, {8, 0, 0}, {0, 2.5F, 0}), {.base_color = {Rgb(1), 0}});
    put(scene, ball(24), matte(Rgb(0.8F)), pose(V3d(0), V3d(0.7)));

    const std::uint32_t post = define(scene, prism(5, 6, 0.3), matte({0.3F, 0.6F, 0.4F}));
    scene.groups.push_back({.lights = {PointLight{{2.4F, 1.2F, 0.4F}, {0.3F, 1.6F, 0.3F}}},
                            .placements = {{post, pose({-0.4, 0, -0.6}, V3d(0.3))},
                                           {post, pose({0.6, 0, 1}, {0.3, 0.12, 0.2}, 30)}}});
    for (const double side : {1, -1}) {
        scene.root.placements.push_back({post + 1, pose({2.1 * side, 0, 0}, {side, 1, 1})});
    }
    return scene;
}

/// A model with neither camera nor lights, as most files come.
Scene knot() {
    Scene scene;
    put(scene, trefoil(96, 12), glaze({0.7F, 0.2F, 0.05F}, 0.3F), pose({0, 0.12, 0}));
    put(scene, prism(6, 0.1, 0.02), Material{}, pose(V3d(0), V3d(1.2)));
    return scene;
}

}  // namespace

std::map<std::string, Scene> all_scenes() {
    return {{"box.bmt", box()},
            {"knot.bmt", knot()},
            {"lamps.bmt", lamps()},
            {"materials.bmt", materials()},
            {"showpiece.bmt", showpiece()}};
}

}  // namespace raykiln::samples
