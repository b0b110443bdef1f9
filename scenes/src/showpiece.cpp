#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "samples.h"
#include "shapes.h"

namespace raykiln::samples {
namespace {

/// From the middle of a tile to a corner.
constexpr double tile_radius = 0.36;

/// The distance from the level oval on which the still life stands.
double beyond_stage(double x, double z) { return std::max(0.0, std::hypot(x / 1.45, z) - 2.2); }

/// Beyond the stage, the tiles sink toward the camera and climb away from it in waves.
double tile_level(double x, double z, double chance) {
    const double beyond = beyond_stage(x, z);
    const double behind = std::clamp(0.3 - z / 4, -0.15, 1.0);
    const double wave = 1 + 0.2 * std::sin(0.8 * x + 0.5 * z + 1);
    return beyond * 0.4 * behind * wave + std::min(beyond, 1.5) * 0.3 * (chance - 0.6);
}

void lay_tiles(Scene& scene) {
    constexpr double tile_height = 6;
    constexpr double scale = 0.985 * tile_radius;  // Leaves a joint.
    constexpr double ember_share = 0.12;
    const Mesh tile = prism(6, tile_height, 0.04);
    // From the stage outward.
    const std::array<Rgb, 6> colors{{{0.045F, 0.27F, 0.27F},
                                     {0.03F, 0.21F, 0.23F},
                                     {0.018F, 0.15F, 0.19F},
                                     {0.025F, 0.14F, 0.19F},
                                     {0.018F, 0.095F, 0.15F},
                                     {0.012F, 0.06F, 0.11F}}};
    std::vector<std::uint32_t> tiles;
    tiles.reserve(colors.size());
    for (const Rgb& color : colors) {
        // Far out of focus, a gloss would add only noise.
        tiles.push_back(define(scene, tile, tiles.size() < 3 ? glaze(color, 0.15F) : matte(color)));
    }
    const std::uint32_t ember = define(scene, ball(10), emitter({2.6F, 1.35F, 0.4F}));

    // The engine's numbers are the same everywhere; those of the standard distributions are not.
    std::mt19937 engine(7);
    const auto chance = [&] { return std::ldexp(engine(), -32); };
    for (int row = -21; row <= 9; ++row) {
        const int half_width = 13 - row / 3;
        for (int column = -half_width; column <= half_width; ++column) {
            const double x = std::numbers::sqrt3 * tile_radius * (column + 0.5 * (row & 1));
            const double z = 1.5 * tile_radius * row;
            const double level = tile_level(x, z, chance());
            const auto shade = static_cast<std::size_t>(0.6 * beyond_stage(x, z) + 3 * chance());
            scene.root.placements.push_back({tiles[std::min(shade, tiles.size() - 1)],
                                             pose({x, level - scale * tile_height, z}, V3d(scale))});
            if (chance() < ember_share && z < -4.5) {
                scene.root.placements.push_back(
                    {ember, pose({x, level + 0.1, z}, V3d(0.03 + 0.035 * chance()))});
            }
        }
    }
}

void set_still_life(Scene& scene) {
    const Rgb gold{1, 0.72F, 0.32F};
    const Rgb ivory{0.82F, 0.77F, 0.68F};
    put(scene, prism(6, 0.22, 0.02), matte(ivory), pose({0.15, 0, 0}, V3d(1.25), 18));
    put(scene, trefoil(168, 18), metal(gold, 0.16F), pose({0.15, 0.275, 0}, V3d(1.02), -12));
    put(scene, ball(56), glass(), pose({-1.72, 0.002, 1.05}, V3d(0.62)));

    const std::vector<Imath::V2d> outline{{0.24, 0},    {0.38, 0.1},  {0.66, 0.55}, {0.62, 1.05},
                                          {0.2, 1.36},  {0.11, 1.62}, {0.14, 1.9},  {0.24, 2.02},
                                          {0.17, 2.03}, {0.08, 1.85}};
    const Mesh vase = lathe(outline, 36, 32);
    put(scene, vase, glaze({0.55F, 0.05F, 0.018F}, 0.1F), pose({2.35, 0, -0.6}, {1.05, 1.12, 1.05}));
    put(scene, vase, glaze(ivory, 0.12F), pose({-2.95, 0, -1.2}, {0.85, 1, 0.85}));

    const std::uint32_t pearl = define(scene, ball(24), glaze(ivory, 0.12F));
    const std::uint32_t bead = define(scene, ball(24), metal(gold, 0.2F));
    scene.root.placements.insert(scene.root.placements.end(), {{pearl, pose({1.85, 0, 0.95}, V3d(0.25))},
                                                               {bead, pose({2.35, 0, 1.2}, V3d(0.13))},
                                                               {bead, pose({-2.62, 0, 1.2}, V3d(0.16))}});
}

/// An emitting rectangle that faces the still life.
void hang_softbox(Scene& scene, const V3f& center, const V2f& size, const Rgb& radiance) {
    const V3f facing = (V3f(0, 1, 0) - center).normalized();
    const V3f across = V3f(0, 1, 0).cross(facing).normalized();
    put(scene, quad(center, across * size.x / 2, facing.cross(across) * size.y / 2), emitter(radiance));
}

}  // namespace

Scene showpiece() {
    Scene scene{.root = {.lights = {AmbientLight{{0.19F, 0.175F, 0.17F}},
                                    SunLight{{0.8F, 0.95F, 1.2F}, {-0.85F, -0.5F, 0.15F}, 45}}},
                .cameras = {{.eye = {0.3F, 2.7F, 9},
                             .look_at = {0, 0.98F, 0.6F},
                             .fov_degrees = 23,
                             .aspect = 2,
                             .lens_radius = 0.19F}}};
    lay_tiles(scene);
    set_still_life(scene);
    hang_softbox(scene, {-3.6F, 4.8F, 2.6F}, {5, 3.6F}, {7, 6.1F, 4.9F});
    return scene;
}

}  // namespace raykiln::samples
