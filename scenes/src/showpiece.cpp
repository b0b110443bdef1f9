#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "samples.h"
#include "shapes.h"

namespace raykiln::samples {
namespace {

const Rgb gold{1, 0.71F, 0.29F};

/// From the middle of a tile to a corner.
constexpr double tile_radius = 0.36;

/// The tiles are level within this distance of the origin.
constexpr double stage_radius = 2.6;

/// Beyond the stage, the tiles sink toward the camera and climb away from it in waves.
double tile_level(double x, double z, double chance) {
    const double beyond = std::max(0.0, std::hypot(x / 1.45, z) - stage_radius);
    const double behind = std::clamp(0.3 - z / 4, -0.15, 1.0);
    const double wave = 1 + 0.4 * std::sin(0.8 * x + 0.5 * z + 1);
    return beyond * 0.4 * behind * wave + std::min(beyond, 1.5) * 0.3 * (chance - 0.6);
}

void lay_tiles(Scene& scene) {
    constexpr double tile_height = 6;
    constexpr double gold_share = 0.07;
    const Mesh tile = prism(6, tile_height, 0.06);
    const std::array<Rgb, 4> colors{
        {{0.004F, 0.03F, 0.05F}, {0.005F, 0.06F, 0.085F}, {0.008F, 0.1F, 0.12F}, {0.02F, 0.17F, 0.18F}}};
    std::vector<std::uint32_t> glazed;
    glazed.reserve(colors.size());
    for (const Rgb& color : colors) {
        glazed.push_back(define(scene, tile, glaze(color, 0.16F)));
    }
    const std::uint32_t gilded = define(scene, tile, metal(gold, 0.35F));

    // The engine's numbers are the same everywhere; those of the standard distributions are not.
    std::mt19937 engine(7);
    const auto chance = [&] { return std::ldexp(engine(), -32); };
    for (int row = -19; row <= 9; ++row) {
        const int half_width = 13 - row / 3;
        for (int column = -half_width; column <= half_width; ++column) {
            const double x = std::numbers::sqrt3 * tile_radius * (column + 0.5 * (row & 1));
            const double z = 1.5 * tile_radius * row;
            const double level = tile_level(x, z, chance());
            const std::uint32_t plain = glazed[engine() % glazed.size()];
            const std::uint32_t group = chance() < gold_share && level > 0 ? gilded : plain;
            const double scale = 0.985 * tile_radius;
            scene.root.placements.push_back({group, pose({x, level - scale * tile_height, z}, V3d(scale))});
        }
    }
}

void set_still_life(Scene& scene) {
    put(scene, trefoil(168, 18), metal(gold, 0.17F), pose({0.15, 0, 0}, V3d(1.08), -14));
    put(scene, ball(56), glass(), pose({-1.6, 0.002, 0.55}, V3d(0.66)));

    const std::vector<Imath::V2d> outline{{0.2, 0},     {0.38, 0.1},  {0.66, 0.55}, {0.62, 1.05},
                                          {0.2, 1.36},  {0.11, 1.62}, {0.14, 1.9},  {0.24, 2.02},
                                          {0.17, 2.03}, {0.08, 1.85}};
    const Mesh vase = lathe(outline, 36, 32);
    put(scene, vase, glaze({0.55F, 0.035F, 0.012F}, 0.1F), pose({2.2, 0, -0.7}, {1.05, 1.15, 1.05}));
    put(scene, vase, glaze({0.8F, 0.76F, 0.68F}, 0.12F), pose({-2.5, 0, -1.5}, {0.85, 0.95, 0.85}));

    const std::uint32_t pearl = define(scene, ball(24), glaze({0.8F, 0.76F, 0.68F}, 0.12F));
    const std::uint32_t bead = define(scene, ball(24), metal({0.95F, 0.55F, 0.42F}, 0.12F));
    scene.root.placements.insert(scene.root.placements.end(), {{pearl, pose({1.5, 0, 0.9}, V3d(0.24))},
                                                               {bead, pose({2, 0, 1.15}, V3d(0.14))},
                                                               {bead, pose({-0.65, 0, 1.4}, V3d(0.16))},
                                                               {pearl, pose({-2.5, 0, 1.2}, V3d(0.12))}});
}

/// An emitting rectangle that faces the still life.
void hang_softbox(Scene& scene, const V3f& center, const V2f& size, const Rgb& radiance) {
    const V3f facing = (V3f(0, 1, 0) - center).normalized();
    const V3f across = V3f(0, 1, 0).cross(facing).normalized();
    put(scene, quad(center, across * size.x / 2, facing.cross(across) * size.y / 2), emitter(radiance));
}

}  // namespace

Scene showpiece() {
    Scene scene{.root = {.lights = {AmbientLight{{0.1F, 0.13F, 0.17F}}}},
                .cameras = {{.eye = {0.3F, 2.7F, 9},
                             .look_at = {0, 0.92F, 0.45F},
                             .fov_degrees = 23,
                             .aspect = 2,
                             .lens_radius = 0.16F}}};
    lay_tiles(scene);
    set_still_life(scene);
    hang_softbox(scene, {-6, 6, 4}, {6, 5}, {7, 6.2F, 5.2F});
    hang_softbox(scene, {7, 4.5F, -1.5F}, {3, 5}, {4, 5, 6.5F});
    hang_softbox(scene, {3, 4, 11}, {9, 5}, {1.1F, 1, 0.9F});
    return scene;
}

}  // namespace raykiln::samples
