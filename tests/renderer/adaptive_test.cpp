#include <algorithm>
#include <cmath>
#include <numeric>

#include "film/sample_targets.h"
#include "pictures.h"
#include "shapes.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

/// An image of so many pixels, each one unit wide, that looks along -z.
RenderSettings flat_view(const V2i& size, float noise) {
    return {.size = size,
            .camera = {.eye = {0, 0, 0}, .look_at = {0, 0, -1}, .ortho_height = static_cast<float>(size.y)},
            .filter = PixelFilter::box,
            .noise = noise};
}

/// A wall of brightness 1, which only a share of the samples meet.
Scene rarely_met_wall(float share) {
    Scene scene;
    Material sparse = emitter(Rgb(1 / share));
    sparse.alpha_mode = AlphaMode::blend;
    sparse.opacity.factor = share;
    add(scene, quad({0, 0, -1}, {500, 0, 0}, {0, 500, 0}), sparse);
    return scene;
}

Film even_tile(const FilmPixel& pixel) {
    Film film({0, 0, 8, 8});
    std::ranges::fill(film.pixels(), pixel);
    return film;
}

TEST_CASE("The pilot is the longer, the less noise is allowed", "[adaptive]") {
    CHECK(pilot_samples({.noise = 10.0F}) == 32);
    CHECK(pilot_samples({.noise = 0.1F}) == 48);
    CHECK(pilot_samples({.noise = 0.05F}) == 96);
    CHECK(pilot_samples({.noise = 0.02F}) == 384);
    CHECK(pilot_samples({.noise = 1e-30F}) == max_samples);
}

TEST_CASE("A pixel's own samples have no say in its count", "[adaptive]") {
    const RenderSettings settings{.noise = 0.05F};
    Film film = even_tile({{0.5F, 0.5F, 0.5F, 1}, {5, 5, 5}, 96});
    const std::uint32_t before = TileNoise(film, film.window(), settings).samples_for(3, 4);
    for (const float m2 : {1e4F, INFINITY, NAN}) {
        film.at(3, 4) = {{2, 2, 2, 1}, {m2, m2, m2}, 96};
        const TileNoise noise(film, film.window(), settings);
        CHECK(noise.samples_for(3, 4) == before);
        CHECK(noise.samples_for(4, 4) > 4 * before);
    }
}

TEST_CASE("A dim pixel that the camera brightens is judged as a bright one", "[adaptive]") {
    const auto samples = [](float scale, float stops) {
        const float m2 = 50 * scale * scale;
        const Film film = even_tile({{scale, scale, scale, 1}, {m2, m2, m2}, 128});
        return TileNoise(film, film.window(), {.camera = {.exposure_stops = stops}, .noise = 0.05F})
            .samples_for(0, 0);
    };
    CHECK(samples(1.0F / 64, 6) == samples(1, 0));
    CHECK(samples(1.0F / 64, 0) < samples(1, 0) / 2);
}

TEST_CASE("Adaptive sampling reaches the noise level that was asked for", "[adaptive]") {
    const Scene scene = lamplit_room();
    RenderSettings settings = settings_for(scene, 16);
    const Film reference = render(scene, settings, 4096);
    settings.seed = 1;
    for (const float noise : {0.1F, 0.04F}) {
        settings.noise = noise;
        const Film film = render(scene, settings, max_samples);
        double squares = 0;
        for (std::size_t i = 0; i < film.pixels().size(); ++i) {
            const double right = reference.pixels()[i].mean[1];
            squares += std::pow(film.pixels()[i].mean[1] - right, 2) / (right + 0.01);
        }
        CHECK(std::sqrt(squares / 256) < noise);
        check_color(mean_of(film), mean_of(reference), 0.02);
    }
}

TEST_CASE("Adaptive sampling keeps a line that the first samples miss", "[adaptive]") {
    // It covers 1% of each pixel of one column, so 16 samples are all black in five pixels of six.
    Scene scene;
    add(scene, quad({0.3F, 0, -1}, {0.005F, 0, 0}, {0, 200, 0}), emitter(Rgb(100)));
    const Film film = render(scene, flat_view({16, 128}, 0.02F), 1024);
    check_color(mean_of(film, {8, 0, 9, 128}), Rgb(1), 0.03);
    CHECK(film.at(7, 0).count == 384);
}

TEST_CASE("Adaptive sampling loses no rare light, at any noise level", "[adaptive]") {
    const float share = GENERATE(0.02F, 0.002F);
    const float noise = GENERATE(0.1F, 5.0F);
    CAPTURE(share, noise);
    check_color(mean_of(render(rarely_met_wall(share), flat_view({64, 64}, noise), 1024)), Rgb(1), 0.02);
}

TEST_CASE("Light that a tile's pilot meets about once is not brightened", "[adaptive]") {
    // With blue noise, a pixel that met it would have calm neighbours, and stop early.
    check_color(mean_of(render(rarely_met_wall(1.0F / 2048), flat_view({192, 192}, 1), 256)), Rgb(1), 0.07);
}

TEST_CASE("Where light is rarer than the pilot is long, the noise level still holds", "[adaptive]") {
    // A sample's variance is 99, so a standard error of 0.2 takes about 2,500.
    const Film film = render(rarely_met_wall(0.01F), flat_view({8, 8}, 0.2F), max_samples);
    CHECK(std::ranges::all_of(film.pixels(), [](const FilmPixel& pixel) { return pixel.count == 3072; }));
}

TEST_CASE("Light that most tiles miss in their pilots is not lost either", "[adaptive]") {
    // About 700 samples meet it in the pilots, one in every three tiles, so the mean is good to 3%.
    const Film film = render(rarely_met_wall(1.0F / 6400), flat_view({384, 384}, 1), 96);
    CHECK(std::ranges::count(film.pixels(), 32.0F, &FilmPixel::count) > 384 * 384 / 2);
    check_color(mean_of(film), Rgb(1), 0.1);
}

TEST_CASE("Pixels that another rule has stopped early catch up", "[adaptive]") {
    const Scene scene = lamplit_room();
    RenderSettings settings = settings_for(scene, 16);
    settings.noise = 0.1F;
    const Film pilots = render(scene, settings, 16);
    Film film(pilots.window());
    std::ranges::copy(pilots.pixels(), &film.at(0, 0));
    Warnings warnings;
    Renderer(scene, settings, warnings).add_samples(film, 100, 200);
    CHECK((film == render(scene, settings, 200)));
}

TEST_CASE("A crop that cuts through tiles has the counts of the whole image", "[adaptive]") {
    const Scene scene = lamplit_room();
    RenderSettings settings = settings_for(scene, 17);  // The last tile is a single pixel.
    settings.noise = 0.1F;
    const Film whole = render(scene, settings, 400);
    const PixelWindow window = GENERATE(PixelWindow{7, 2, 8, 3}, PixelWindow{5, 6, 17, 17});
    Film expected(window);
    for (int y = window.y0; y < window.y1; ++y) {
        for (int x = window.x0; x < window.x1; ++x) {
            expected.copy_pixel(whole, x, y);
        }
    }
    Warnings warnings;
    Film crop(window);
    const RenderStatistics work = Renderer(scene, settings, warnings).add_samples(crop, 0, 400);
    CHECK((crop == expected));
    CHECK(static_cast<float>(work.samples) ==
          std::accumulate(crop.pixels().begin(), crop.pixels().end(), 0.0F,
                          [](float sum, const FilmPixel& pixel) { return sum + pixel.count; }));
}

}  // namespace
}  // namespace raykiln::test
