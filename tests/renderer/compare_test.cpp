#include "raykiln/renderer/internal/compare.h"

#include <cmath>
#include <functional>
#include <limits>
#include <random>

#include "raykiln/scene/diagnostics.h"
#include "support/catch.h"

namespace raykiln {
namespace {

/// Makes a pixel's sample from a uniform number.
using GreyEstimator = std::function<float(float u)>;

constexpr PixelWindow odd_window{5, 3, 38, 20};

Film noisy_film(const GreyEstimator& estimator, int samples, unsigned seed) {
    std::mt19937 random(seed);
    Film film(odd_window);
    for (FilmPixel& pixel : film.pixels()) {
        for (int i = 0; i < samples; ++i) {
            const float value = estimator(static_cast<float>(random() >> 8U) * 0x1p-24F);
            pixel.add({value, value, value, 1});
        }
    }
    return film;
}

// Each of these has the mean 1.
float exactly_one(float /*u*/) { return 1; }
float even_noise(float u) { return 2 * u; }
float rare_light(float u) { return u < 1.0F / 256 ? 256 : 0; }
float fireflies(float u) { return u < 1.0F / 4096 ? 1024.75F : 0.75F; }

TEST_CASE("Noise is not a difference, whatever its shape and the sample counts", "[compare]") {
    const auto [samples_a, samples_b] =
        GENERATE(table<int, int>({{1, 1}, {2, 2}, {64, 64}, {1, 256}, {256, 4}, {16, 512}}));
    for (const auto estimator : {even_noise, rare_light, fireflies}) {
        for (unsigned seed = 0; seed < 20; seed += 2) {
            CAPTURE(samples_a, samples_b, estimator(0), seed);
            CHECK_FALSE(
                compare(noisy_film(estimator, samples_a, seed), noisy_film(estimator, samples_b, seed + 1))
                    .differs());
        }
    }
}

/// Only the means, as another program would save them.
Film without_variance(Film film) {
    for (FilmPixel& pixel : film.pixels()) {
        pixel = {.mean = pixel.mean};
    }
    return film;
}

TEST_CASE("Noise is not a difference in an image without variance, be it cleaner or noisier", "[compare]") {
    const auto [samples_a, samples_b] = GENERATE(table<int, int>({{1, 1}, {16, 16}, {1, 256}, {256, 1}}));
    int alarms = 0;
    for (unsigned seed = 0; seed < 20; seed += 2) {
        const Film a = noisy_film(even_noise, samples_a, seed);
        const Film b = without_variance(noisy_film(even_noise, samples_b, seed + 1));
        alarms += compare(a, b, {.b_has_variance = false}).differs() ? 1 : 0;
        alarms += compare(b, without_variance(a), {false, false}).differs() ? 1 : 0;
    }
    CHECK(alarms == 0);
}

TEST_CASE("Without variance, a patch or a faint change shows, and a firefly does not", "[compare]") {
    const Film a = noisy_film(even_noise, 256, 0);
    const auto differs_if_scaled = [&](const PixelWindow& region, float factor) {
        Film b = without_variance(noisy_film(even_noise, 256, 1));
        for (int y = region.y0; y < region.y1; ++y) {
            for (int x = region.x0; x < region.x1; ++x) {
                b.at(x, y).mean[1] *= factor;
            }
        }
        const bool differs = compare(b, a, {.a_has_variance = false}).differs();
        CHECK(compare(b, without_variance(a), {false, false}).differs() == differs);
        return differs;
    };
    CHECK(differs_if_scaled(odd_window, 1.02F));
    CHECK(differs_if_scaled({10, 10, 14, 14}, 2));
    CHECK_FALSE(differs_if_scaled({10, 10, 11, 11}, 1000));
}

TEST_CASE("The picture of a difference colours the changed pixels, and no others", "[compare]") {
    const Film a = noisy_film(even_noise, 256, 0);
    Film b = noisy_film(even_noise, 256, 1);
    for (int x = 10; x < 20; ++x) {
        b.at(x, 7).mean[0] += 3;
        b.at(x, 15).mean[2] = 0;
    }
    const Film picture = difference_picture(a, compare(a, b));
    int wrong = 0;
    for (int y = odd_window.y0; y < odd_window.y1; ++y) {
        for (int x = odd_window.x0; x < odd_window.x1; ++x) {
            const float warmth = picture.at(x, y).mean[0] - picture.at(x, y).mean[2];
            const bool is_changed = x >= 10 && x < 20;
            wrong +=
                (warmth > 0) == (is_changed && y == 7) && (warmth < 0) == (is_changed && y == 15) ? 0 : 1;
        }
    }
    CHECK(wrong == 0);
}

TEST_CASE("Two estimators of one picture agree, however unlike their noise", "[compare]") {
    CHECK_FALSE(compare(noisy_film(exactly_one, 256, 0), noisy_film(even_noise, 256, 1)).differs());
    const auto one_in_16 = [](float u) { return u < 1.0F / 16 ? 16.0F : 0.0F; };
    CHECK_FALSE(compare(noisy_film(one_in_16, 1024, 0), noisy_film(even_noise, 1024, 1)).differs());
}

TEST_CASE("A change far below a pixel's noise is found in a larger block", "[compare]") {
    const Film plain = noisy_film(even_noise, 256, 0);
    const Comparison comparison = compare(plain, noisy_film([](float u) { return 2.04F * u; }, 256, 1));
    CHECK(comparison.differs());
    CHECK(comparison.worst.block == odd_window);
    CHECK(comparison.mean_b[0] / comparison.mean_a[0] == Approx(1.02).margin(0.005));

    // A sample's variance is 1/3, and the difference has two of them.
    const double standard_error = std::sqrt(2.0 / 3 / 256 / static_cast<double>(odd_window.area()));
    const double gap = comparison.mean_b[0] - comparison.mean_a[0];
    CHECK(comparison.worst.score == Approx(gap / standard_error).epsilon(0.03));
}

TEST_CASE("The sensitivity is what shows in a sixteenth, even beside a lamp without noise", "[compare]") {
    Film a = noisy_film(even_noise, 1024, 0);
    Film b = noisy_film(even_noise, 1024, 1);
    a.at(37, 19) = b.at(37, 19) = {.mean = {50, 50, 50, 1}, .count = 1024};
    const auto sensitivity = static_cast<float>(compare(a, b).sensitivity);
    const auto shows = [&](float change) {
        Film changed = b;
        for (int y = 3; y < 7; ++y) {
            for (int x = 5; x < 13; ++x) {
                changed.at(x, y).mean[0] *= 1 + change;
            }
        }
        return compare(a, changed).differs();
    };
    CHECK(shows(2 * sensitivity));
    CHECK_FALSE(shows(sensitivity / 3));
}

TEST_CASE("One wrong pixel is found and named, in any channel", "[compare]") {
    const auto channel = GENERATE(as<std::size_t>{}, 0, 1, 2, 3);
    const Film a = noisy_film(even_noise, 256, 0);
    Film b = noisy_film(even_noise, 256, 1);
    b.at(37, 3).mean[channel] = 0.4F;

    const Comparison comparison = compare(a, b);
    CHECK(comparison.differs());
    CHECK(comparison.worst.block == PixelWindow{37, 3, 38, 4});
    CHECK(comparison.worst.channel == channel);
    CHECK(comparison.worst.mean_b == 0.4F);
}

TEST_CASE("A firefly does not hide a difference elsewhere", "[compare]") {
    Film brighter = noisy_film([](float u) { return 2.1F * u; }, 256, 1);
    brighter.at(10, 10).add({1e9F, 1e9F, 1e9F, 1});
    CHECK(compare(noisy_film(even_noise, 256, 0), brighter).differs());
}

TEST_CASE("Without noise, rounding is forgiven and little more", "[compare]") {
    const int samples = GENERATE(1, 64);
    const auto flat = [&](float value) { return noisy_film([=](float) { return value; }, samples, 0); };
    CHECK(compare(flat(0), flat(0)).identical);
    CHECK_FALSE(compare(flat(0), flat(0)).differs());
    CHECK_FALSE(compare(flat(1), flat(1.00001F)).identical);
    CHECK_FALSE(compare(flat(1), flat(1.00001F)).differs());
    CHECK(compare(flat(1), flat(1.001F)).differs());
    CHECK(compare(flat(1e-30F), flat(0)).differs());
}

TEST_CASE("Partial coverage has noise too", "[compare]") {
    const auto covered = [](unsigned percent, unsigned seed) {
        std::mt19937 random(seed);
        Film film(odd_window);
        for (FilmPixel& pixel : film.pixels()) {
            for (int i = 0; i < 64; ++i) {
                pixel.add({0, 0, 0, random() % 100 < percent ? 1.0F : 0.0F});
            }
        }
        return film;
    };
    CHECK_FALSE(compare(covered(50, 0), covered(50, 1)).differs());
    CHECK(compare(covered(50, 0), covered(54, 1)).differs());
}

TEST_CASE("A description says where and how much", "[compare]") {
    const Film a = noisy_film(exactly_one, 41, 0);
    CHECK(describe(compare(a, a)) == "The renders are identical.\n");

    // With no variance of their own, n samples a side are sqrt(2n - 1) standard errors apart.
    Film b = a;
    b.at(5, 3).mean[1] = 2;
    CHECK(describe(compare(a, b)) == R"(The renders differ by more than their noise.
Most in pixels 5,3,6,4: 9.0 standard errors, where noise explains 5.9.
  green 1 to 2 (+100.00%)
Over all pixels:
  red   1 to 1 (+0.00%)
  green 1 to 1.0018 (+0.18%)
  blue  1 to 1 (+0.00%)
  alpha 1 to 1 (+0.00%)
)");
}

TEST_CASE("Films that cannot be compared are refused", "[compare]") {
    const Film good = noisy_film(even_noise, 2, 0);
    CHECK_THROWS_WITH(
        compare(good, Film({0, 0, 33, 17})),
        "the renders must cover the same pixels, but one is 33x17 at 5,3 and the other 33x17 at 0,0");
    CHECK_THROWS_WITH(compare(good, Film(odd_window)), "pixel 5,3 of the second render has 0 samples");

    Film spoilt = good;
    spoilt.at(7, 8).mean[1] = std::numeric_limits<float>::quiet_NaN();
    CHECK_THROWS_WITH(compare(spoilt, good), "pixel 7,8 of the first render has no finite mean and variance");
}

}  // namespace
}  // namespace raykiln
