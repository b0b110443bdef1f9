// Each block's sum is tested, with no weights: weights taken from the pixels' own variance would favour those
// that happened to miss the light, and so tell two estimators of one picture apart.

#include "raykiln/renderer/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "raykiln/scene/diagnostics.h"

namespace raykiln {
namespace {

constexpr std::size_t compared_channels = 4;

/// The chance that any block of two renders of one picture passes its limit.
constexpr double false_alarm_rate = 1e-3;

/// Rounding does not average out as noise does. A running float mean of a million samples drifts by about
/// sqrt(10^6) 2^-24 of itself, so differences up to this share are never counted.
constexpr double rounding_share = 1e-4;

/// One channel of two films, summed over a block.
struct ChannelSums {
    double a = 0;
    double b = 0;
    /// Of a - b.
    double variance = 0;
};

using BlockSums = std::array<ChannelSums, compared_channels>;

/// The film keeps no second moment for alpha, but it is a mean of zeros and ones, which fixes it.
double second_moment(const FilmPixel& pixel, std::size_t channel) {
    if (channel < pixel.m2.size()) {
        return pixel.m2[channel];
    }
    const double coverage = std::clamp<double>(pixel.mean[channel], 0, 1);
    return pixel.count * coverage * (1 - coverage);
}

/// The variance of the difference of two means, supposing that they estimate one value.
///
/// Deviations are taken from the common mean, so that a pixel whose few samples happen to agree is not taken
/// for exact. Of two estimates, the larger is used. The separate one (after Welch 1947) allows for a firefly
/// in the render with fewer samples; the pooled one, for rare light that only the other render found.
double variance_of_difference(const FilmPixel& a, const FilmPixel& b, std::size_t channel) {
    const double count_a = a.count;
    const double count_b = b.count;
    const double count = count_a + count_b;
    const double gap = (double{a.mean[channel]} - b.mean[channel]) / count;
    const double squares_a = second_moment(a, channel) + count_a * (gap * count_b) * (gap * count_b);
    const double squares_b = second_moment(b, channel) + count_b * (gap * count_a) * (gap * count_a);

    const double separate = squares_a / (count_a * count_a) + squares_b / (count_b * count_b);
    const double pooled = (squares_a + squares_b) / (count - 1) * (1 / count_a + 1 / count_b);
    return std::max(separate, pooled);
}

/// The limit for the blocks at each depth of quartering. Every depth gets an equal part of the false alarms,
/// which its tests share (Bonferroni). The tail is taken as 2 exp(-t^2 / 2), which unlike the normal one also
/// holds for a sum of a few symmetric terms over its own spread (Efron 1969, "Student's t-test under symmetry
/// conditions").
std::vector<double> score_limits(const PixelWindow& window) {
    const int depths = 1 + static_cast<int>(std::ceil(std::log2(std::max(window.width(), window.height()))));
    std::vector<double> limits;
    for (int depth = 0; depth < depths; ++depth) {
        const double parts = std::exp2(depth);
        const double blocks =
            std::min<double>(parts, window.width()) * std::min<double>(parts, window.height());
        limits.push_back(std::sqrt(2 * std::log(2 * depths * blocks * compared_channels / false_alarm_rate)));
    }
    return limits;
}

/// Past the limit, the plain score ranks blocks: it peaks for the one that fits the change best.
double severity(const BlockDifference& difference) {
    return difference.score > difference.limit ? difference.score : difference.score / difference.limit;
}

/// Walks the quadtree of blocks, and keeps the worst.
class BlockSearch {
public:
    BlockSearch(const Film& a, const Film& b) : a_(a), b_(b), limits_(score_limits(a.window())) {}

    Comparison run() {
        const BlockSums whole = visit(a_.window(), 0);
        const auto area = static_cast<double>(a_.window().area());
        for (std::size_t c = 0; c < compared_channels; ++c) {
            result_.mean_a[c] = whole[c].a / area;
            result_.mean_b[c] = whole[c].b / area;
        }
        return result_;
    }

private:
    BlockSums visit(const PixelWindow& block, std::size_t depth) {
        const BlockSums sums = block.area() == 1 ? sum_pixel(block.x0, block.y0) : sum_quarters(block, depth);
        for (std::size_t c = 0; c < compared_channels; ++c) {
            judge(block, c, sums[c], limits_[depth]);
        }
        return sums;
    }

    BlockSums sum_pixel(int x, int y) {
        const FilmPixel& a = a_.at(x, y);
        const FilmPixel& b = b_.at(x, y);
        result_.identical = result_.identical && a.mean == b.mean;
        BlockSums sums;
        for (std::size_t c = 0; c < compared_channels; ++c) {
            sums[c] = {.a = a.mean[c], .b = b.mean[c], .variance = variance_of_difference(a, b, c)};
        }
        return sums;
    }

    BlockSums sum_quarters(const PixelWindow& block, std::size_t depth) {
        const auto [x0, y0, x1, y1] = block;
        const int x = x0 + block.width() / 2;
        const int y = y0 + block.height() / 2;
        BlockSums sums;
        for (const PixelWindow& quarter :
             {PixelWindow{x0, y0, x, y}, {x, y0, x1, y}, {x0, y, x, y1}, {x, y, x1, y1}}) {
            if (quarter.area() == 0) {
                continue;
            }
            const BlockSums part = visit(quarter, depth + 1);
            for (std::size_t c = 0; c < compared_channels; ++c) {
                sums[c].a += part[c].a;
                sums[c].b += part[c].b;
                sums[c].variance += part[c].variance;
            }
        }
        return sums;
    }

    void judge(const PixelWindow& block, std::size_t channel, const ChannelSums& sums, double limit) {
        const double level = std::max(std::abs(sums.a), std::abs(sums.b));
        const double standard_error = std::sqrt(sums.variance);
        const double excess = std::abs(sums.a - sums.b) - rounding_share * level;
        const double score = excess > 0 ? excess / standard_error : 0;
        const auto area = static_cast<double>(block.area());
        const BlockDifference found{block, channel, sums.a / area, sums.b / area, score, limit};
        if (result_.worst.block.area() == 0 || severity(found) > severity(result_.worst)) {
            result_.worst = found;
        }
        if (channel < FilmPixel{}.m2.size() && level > 0) {
            result_.sensitivity =
                std::min(result_.sensitivity, rounding_share + limit * standard_error / level);
        }
    }

    const Film& a_;
    const Film& b_;
    std::vector<double> limits_;
    Comparison result_{.identical = true, .sensitivity = std::numeric_limits<double>::infinity()};
};

void check_comparable(const Film& film, std::string_view which) {
    const PixelWindow& window = film.window();
    const auto finite = [](float value) { return std::isfinite(value); };
    const auto is_moment = [](float value) { return std::isfinite(value) && value >= 0; };
    for (int y = window.y0; y < window.y1; ++y) {
        for (int x = window.x0; x < window.x1; ++x) {
            const FilmPixel& pixel = film.at(x, y);
            if (!(pixel.count >= 1 && pixel.count <= max_samples)) {
                throw Error(
                    fmt::format("pixel {},{} of the {} render has {} samples", x, y, which, pixel.count));
            }
            if (!std::all_of(pixel.mean.begin(), pixel.mean.end(), finite) ||
                !std::all_of(pixel.m2.begin(), pixel.m2.end(), is_moment)) {
                throw Error(
                    fmt::format("pixel {},{} of the {} render has no finite mean and variance", x, y, which));
            }
        }
    }
}

std::string change_text(std::size_t channel, double a, double b) {
    constexpr std::array<std::string_view, compared_channels> names{"red", "green", "blue", "alpha"};
    const std::string share = a == 0 ? "" : fmt::format(" ({:+.2f}%)", 100 * (b - a) / std::abs(a));
    return fmt::format("{:<5} {:.5g} to {:.5g}{}", names[channel], a, b, share);
}

}  // namespace

Comparison compare(const Film& a, const Film& b) {
    if (a.window() != b.window() || a.window().area() == 0) {
        const auto text = [](const PixelWindow& window) {
            return fmt::format("{}x{} at {},{}", window.width(), window.height(), window.x0, window.y0);
        };
        throw Error(fmt::format("the renders must cover the same pixels, but one is {} and the other {}",
                                text(a.window()), text(b.window())));
    }
    check_comparable(a, "first");
    check_comparable(b, "second");
    return BlockSearch(a, b).run();
}

std::string describe(const Comparison& comparison) {
    if (comparison.identical) {
        return "The renders are identical.\n";
    }
    const auto& [block, channel, mean_a, mean_b, score, limit] = comparison.worst;
    std::string text = comparison.differs() ? "The renders differ by more than their noise.\n"
                                            : "The renders agree within their noise.\n";
    text += fmt::format(
        "Most in pixels {},{},{},{}: {:.1f} standard errors, where noise explains {:.1f}.\n  {}\n", block.x0,
        block.y0, block.x1, block.y1, score, limit, change_text(channel, mean_a, mean_b));
    text += "Over all pixels:\n";
    for (std::size_t c = 0; c < compared_channels; ++c) {
        text += fmt::format("  {}\n", change_text(c, comparison.mean_a[c], comparison.mean_b[c]));
    }
    if (!comparison.differs() && std::isfinite(comparison.sensitivity)) {
        text += fmt::format("A change of about {:.3g}% in overall brightness would show.\n",
                            100 * comparison.sensitivity);
    }
    return text;
}

}  // namespace raykiln
