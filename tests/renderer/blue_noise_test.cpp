#include <cmath>

#include "pictures.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test::blue_noise {
namespace {

/// The variance of the sums of squares of 4 x 4 pixels, over what independent pixels would give. The squares
/// straddle those that share their strata.
double block_noise_share(const Scene& scene, std::uint32_t samples) {
    constexpr int side = 98;
    RenderSettings settings = settings_for(scene, side);
    const Film first = render(scene, settings, samples);
    ++settings.seed;
    const Film second = render(scene, settings, samples);
    double of_pixels = 0;
    double of_blocks = 0;
    for (int top = 2; top < side; top += 4) {
        for (int left = 2; left < side; left += 4) {
            double sum = 0;
            for (int i = 0; i < 16; ++i) {
                const V2i pixel(left + i % 4, top + i / 4);
                const double error = first.at(pixel.x, pixel.y).mean[0] - second.at(pixel.x, pixel.y).mean[0];
                of_pixels += error * error;
                sum += error;
            }
            of_blocks += sum * sum;
        }
    }
    return of_blocks / of_pixels;
}

}  // namespace

TEST_CASE("The errors of neighbouring pixels cancel in a soft shadow", "[sampling]") {
    Scene scene = in_white_sky(ground(10), matte(Rgb(0.5F)), spot_camera({0, 1, 3}));
    add(scene, quad({0.3F, 1, 0}, {0.9F, 0, 0}, {0, 0, 0.7F}), matte(Rgb(0)));
    CHECK(block_noise_share(scene, GENERATE(1U, 4U, 16U, 64U)) < 0.7);
}

TEST_CASE("The errors of neighbouring pixels cancel on a half-transparent face", "[sampling]") {
    Material veil = matte(Rgb(0));
    veil.alpha_mode = AlphaMode::blend;
    veil.opacity.factor = 0.3F;
    CHECK(block_noise_share(in_white_sky(ground(10), veil, spot_camera({0, 1, 3})), GENERATE(1U, 4U, 16U)) <
          0.5);
}

TEST_CASE("Two choices of a path do not make neighbouring pixels err alike", "[sampling]") {
    Material veil = matte(Rgb(0));
    veil.alpha_mode = AlphaMode::blend;
    veil.opacity.factor = 0.5F;
    Scene scene = in_white_sky(quad({0, 0, 0}, {10, 0, 0}, {0, 0, 10}), veil, spot_camera({0, 3, 1}));
    add(scene, quad({0, 1, 0}, {10, 0, 0}, {0, 0, 10}), veil);
    CHECK(block_noise_share(scene, 1) < 0.9);
}

}  // namespace raykiln::test::blue_noise
