// Media on grids, and lamps that are sampled as spheres and discs.

#include <random>

#include "contexts.h"
#include "media/majorant_grid.h"
#include "pictures.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

template <class Density>
DensityGrid grid_of(const std::array<int, 3>& size, const M44f& world_from_grid, const Density& density) {
    DensityGrid grid{size, world_from_grid};
    grid.bricks.assign(grid.brick_count(), no_brick);
    for (int i = 0; i < size[0] * size[1] * size[2]; ++i) {
        grid.set({i % size[0], i / size[0] % size[1], i / size[0] / size[1]}, density());
    }
    return grid;
}

TEST_CASE("Tracking through a sparse grid finds the optical depth that small steps find", "[media]") {
    std::mt19937 random(7);
    std::uniform_real_distribution<float> unit;
    const M44f placed = M44f().setScale(V3f(0.1F, 0.2F, -0.15F)) * M44f().setEulerAngles(V3f(0.3F, 1, 2));
    const DensityGrid grid =
        grid_of({27, 17, 33}, placed, [&] { return unit(random) < 0.003F ? 9 * unit(random) : 0; });
    const MajorantGrid majorants(grid, V3d(0));
    const Box3f box(V3f(0), V3f(27, 17, 33));
    RandomStream numbers(1);
    for (int i = 0; i < 60; ++i) {
        const auto point = [&] {
            return (V3f(unit(random), unit(random), unit(random)) * 1.2F - V3f(0.1F)) * box.max;
        };
        const V3f from = point();
        const V3f along = point() - from;
        constexpr int steps = 4000;
        double depth = 0;
        for (int step = 0; step < steps; ++step) {
            const V3f at = from + along * ((static_cast<float>(step) + 0.5F) / steps);
            depth += box.intersects(at) ? grid.interpolated(at) / steps : 0;
        }
        const accel::Ray ray{.origin = to_array(from * placed),
                             .direction = to_array((from + along) * placed - from * placed)};
        constexpr float rate = 8000;
        constexpr int runs = 16;
        double sum = 0;
        for (int run = 0; run < runs; ++run) {
            majorants.track(ray, {0, 1}, rate, numbers,
                            [&](float /*t*/, float share) { return (sum += share) >= 0; });
        }
        const double expected = depth / majorants.greatest_density() * rate * runs;
        CHECK(sum == Approx(expected).margin(5 * std::sqrt(expected) + 1));
    }
}

TEST_CASE("An even grid scatters as a fog of the same coefficients does", "[media]") {
    Scene scene = lamplit_room();
    const Fog fog{.absorption = {0.1F, 0.05F, 0}, .scattering = {0.2F, 0.5F, 0.9F}, .anisotropy = 0.4F};
    scene.fog = fog;
    const PixelWindow below_lamp{0, 6, 16, 16};
    const Film even = render(scene, settings_for(scene, 16), 1024);
    scene.fog.reset();
    const M44f placed = M44f().setScale(2.0F) * M44f().setTranslation(V3f(-11));
    scene.media = {{"", fog.absorption / 2, fog.scattering / 2, fog.anisotropy,
                    grid_of({11, 11, 11}, placed, [] { return 2.0F; })}};
    scene.camera_medium = 0;
    check_color(mean_of(render(scene, settings_for(scene, 16), 1024), below_lamp), mean_of(even, below_lamp),
                0.03);
}

TEST_CASE("A fine ball is one light, which gives a floor its exact light from few samples", "[lights]") {
    Scene scene{.cameras = {spot_camera({3, 1, 0})}};
    add(scene, ground(0.01F), matte(Rgb(1)));
    add(scene, sphere({0, 4, 0}, 0.5F, 24), emitter(Rgb(64)));
    CHECK(context_for(scene, {}).local_lights.tree.nodes.size() == 1);
    check_every_pixel(render(scene, settings_for(scene, 8), 4), Rgb(1), 0.015);

    Scene coarse;
    add(coarse, sphere({0, 4, 0}, 0.5F, 6), emitter(Rgb(64)));
    CHECK(context_for(coarse, {}).local_lights.sampled_as.empty());
}

}  // namespace
}  // namespace raykiln::test
