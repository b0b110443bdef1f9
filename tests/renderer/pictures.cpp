#include "pictures.h"

#include <algorithm>
#include <cmath>

#include "support/catch.h"

namespace raykiln::test {

RenderSettings settings_for(const Scene& scene, int side) {
    return {.size = {side, side}, .camera = scene.cameras.at(0), .filter = PixelFilter::box};
}

Film render(const Scene& scene, const RenderSettings& settings, std::uint32_t samples) {
    Warnings warnings;
    Film film({0, 0, settings.size.x, settings.size.y});
    CHECK(Renderer(scene, settings, warnings).add_samples(film, 0, samples).bad_samples == 0);
    return film;
}

Rgb mean_of(const Film& film, const PixelWindow& region) {
    V3d sum(0);
    for (int y = region.y0; y < region.y1; ++y) {
        for (int x = region.x0; x < region.x1; ++x) {
            const auto& mean = film.at(x, y).mean;
            sum += V3d(mean[0], mean[1], mean[2]);
        }
    }
    return V3f(sum / static_cast<double>(region.area()));
}

Rgb mean_of(const Film& film) { return mean_of(film, film.window()); }

Rgb mean_radiance(const Scene& scene, std::uint32_t samples) {
    return mean_of(render(scene, settings_for(scene, 8), samples));
}

void check_color(const Rgb& actual, const Rgb& expected, double relative, double absolute) {
    CAPTURE(actual, expected);
    for (int channel = 0; channel < 3; ++channel) {
        CHECK(std::abs(actual[channel] - expected[channel]) <= relative * expected[channel] + absolute);
    }
}

void check_blocks(const Film& actual, const Film& expected, double relative) {
    REQUIRE(actual.window() == expected.window());
    const int width = actual.window().width();
    const int height = actual.window().height();
    for (int row = 0; row < 4; ++row) {
        for (int column = 0; column < 4; ++column) {
            CAPTURE(row, column);
            const PixelWindow block{width * column / 4, height * row / 4, width * (column + 1) / 4,
                                    height * (row + 1) / 4};
            check_color(mean_of(actual, block), mean_of(expected, block), relative);
        }
    }
}

void check_every_pixel(const Film& film, const Rgb& expected, double relative) {
    const auto error = [&](const FilmPixel& pixel) {
        return (Rgb(pixel.mean[0], pixel.mean[1], pixel.mean[2]) - expected).length();
    };
    const FilmPixel& worst =
        *std::max_element(film.pixels().begin(), film.pixels().end(),
                          [&](const FilmPixel& a, const FilmPixel& b) { return error(a) < error(b); });
    check_color({worst.mean[0], worst.mean[1], worst.mean[2]}, expected, relative);
}

}  // namespace raykiln::test
