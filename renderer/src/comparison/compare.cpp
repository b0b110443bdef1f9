// Each block's sum is tested, with no weights: weights taken from the pixels' own variance would favour
// those that happened to miss the light, and so tell two estimators of one picture apart.

#include "raykiln/renderer/internal/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "raykiln/scene/diagnostics.h"

namespace raykiln {
namespace {

constexpr std::size_t compared_channels = channel_names.size();

/// The chance that any block of two renders of one picture passes its limit.
constexpr double false_alarm_rate = 1e-3;

/// One channel of two films, summed over a block.
struct ChannelSums {
    double a = 0;
    double b = 0;
    /// Of a - b.
    double variance = 0;
};

struct BlockSums {
    std::array<ChannelSums, compared_channels> channels{};
    double pixels = 0;

    void add(const BlockSums& part) {
        for (std::size_t c = 0; c < compared_channels; ++c) {
            channels[c].a += part.channels[c].a;
            channels[c].b += part.channels[c].b;
            channels[c].variance += part.channels[c].variance;
        }
        pixels += part.pixels;
    }
};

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

/// The variance of a - b at a pixel, from how much that differs from its neighbours' (after von Neumann 1941,
/// "Distribution of the ratio of the mean square successive difference to the variance"). Noise and fireflies
/// are rough, and a real change is smooth but for its edge.
double roughness_of_difference(const Film& a, const Film& b, int x, int y, std::size_t channel) {
    const auto difference = [&](int column, int row) {
        return double{a.at(column, row).mean[channel]} - b.at(column, row).mean[channel];
    };
    const PixelWindow& window = a.window();
    const double own = difference(x, y);
    double squares = 0;
    int neighbours = -1;
    for (int row = std::max(y - 1, window.y0); row < std::min(y + 2, window.y1); ++row) {
        for (int column = std::max(x - 1, window.x0); column < std::min(x + 2, window.x1); ++column) {
            squares += (difference(column, row) - own) * (difference(column, row) - own);
            ++neighbours;
        }
    }
    // At the border, so few neighbours might agree by chance.
    return neighbours == 8 ? squares / (2 * neighbours) : own * own;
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

/// Walks the quadtree of blocks. It keeps the worst, and marks the smallest that differ.
class BlockSearch {
public:
    BlockSearch(const Film& a, const Film& b, const CompareOptions& options)
        : a_(a), b_(b), options_(options), limits_(score_limits(a.window())) {}

    Comparison run() && {
        result_.changes.resize(a_.window().area());
        const BlockSums whole = visit(a_.window(), 0).all;
        for (std::size_t c = 0; c < compared_channels; ++c) {
            result_.mean_a[c] = whole.channels[c].a / whole.pixels;
            result_.mean_b[c] = whole.channels[c].b / whole.pixels;
        }
        result_.rms_difference = std::sqrt(squared_differences_ / (color_channels * whole.pixels));
        // The least of them would tell only of a lamp or a backdrop, which has no noise.
        if (!noisy_sensitivities_.empty()) {
            std::ranges::sort(noisy_sensitivities_);
            result_.sensitivity = noisy_sensitivities_[noisy_sensitivities_.size() / 2];
        }
        return std::move(result_);
    }

private:
    static constexpr std::size_t color_channels = 3;
    static constexpr std::size_t sixteenths_depth = 2;

    struct Visit {
        BlockSums all;
        /// Without the marked pixels, so that a local change does not mark every block around it.
        BlockSums unmarked;
    };

    Visit visit(const PixelWindow& block, std::size_t depth) {
        Visit sums = block.area() == 1 ? sum_pixel(block.x0, block.y0) : sum_quarters(block, depth);
        const BlockDifference found = worst_channel(block, sums.all, limits_[depth]);
        if (result_.worst.block.area() == 0 || severity(found) > severity(result_.worst)) {
            result_.worst = found;
        }
        if (depth == sixteenths_depth || (depth < sixteenths_depth && block.area() == 1)) {
            note_sensitivity(sums.all, limits_[depth]);
        }
        if (sums.unmarked.pixels > 0) {
            const BlockDifference rest = sums.unmarked.pixels == sums.all.pixels
                                             ? found
                                             : worst_channel(block, sums.unmarked, limits_[depth]);
            if (rest.score > rest.limit) {
                mark(rest);
                sums.unmarked = {};
            }
        }
        return sums;
    }

    Visit sum_pixel(int x, int y) {
        const FilmPixel& a = a_.at(x, y);
        const FilmPixel& b = b_.at(x, y);
        result_.identical = result_.identical && a.mean == b.mean;
        BlockSums sums{.pixels = 1};
        for (std::size_t c = 0; c < compared_channels; ++c) {
            sums.channels[c] = {.a = a.mean[c], .b = b.mean[c], .variance = variance_at(x, y, c)};
            const double difference = double{a.mean[c]} - b.mean[c];
            squared_differences_ += c < color_channels ? difference * difference : 0;
        }
        return {sums, sums};
    }

    [[nodiscard]] double variance_at(int x, int y, std::size_t channel) const {
        const FilmPixel& a = a_.at(x, y);
        const FilmPixel& b = b_.at(x, y);
        if (options_.a_has_variance && options_.b_has_variance) {
            return variance_of_difference(a, b, channel);
        }
        const double roughness = roughness_of_difference(a_, b_, x, y, channel);
        if (!options_.a_has_variance && !options_.b_has_variance) {
            return roughness;
        }
        // The other image is granted at least the noise of the render.
        const FilmPixel& known = options_.a_has_variance ? a : b;
        return std::max(roughness, variance_of_difference({a.mean, known.m2, known.count},
                                                          {b.mean, known.m2, known.count}, channel));
    }

    Visit sum_quarters(const PixelWindow& block, std::size_t depth) {
        const auto [x0, y0, x1, y1] = block;
        const int x = x0 + block.width() / 2;
        const int y = y0 + block.height() / 2;
        Visit sums;
        for (const PixelWindow& quarter :
             {PixelWindow{x0, y0, x, y}, {x, y0, x1, y}, {x0, y, x, y1}, {x, y, x1, y1}}) {
            if (quarter.area() > 0) {
                const Visit part = visit(quarter, depth + 1);
                sums.all.add(part.all);
                sums.unmarked.add(part.unmarked);
            }
        }
        return sums;
    }

    [[nodiscard]] static double level_of(const ChannelSums& sums) {
        return std::max(std::abs(sums.a), std::abs(sums.b));
    }

    [[nodiscard]] double rounding_of(const ChannelSums& sums, double pixels) const {
        return options_.rounding_share * level_of(sums) + options_.rounding_step * pixels;
    }

    [[nodiscard]] BlockDifference worst_channel(const PixelWindow& block, const BlockSums& sums,
                                                double limit) const {
        BlockDifference worst{.score = -1};
        for (std::size_t c = 0; c < compared_channels; ++c) {
            const ChannelSums& channel = sums.channels[c];
            const double excess = std::abs(channel.a - channel.b) - rounding_of(channel, sums.pixels);
            // No value is surer than a float, which keeps the score finite.
            const double standard_error = std::max(std::sqrt(channel.variance),
                                                   std::numeric_limits<float>::epsilon() * level_of(channel));
            if (const double score = excess > 0 ? excess / standard_error : 0; score > worst.score) {
                worst = {block, c, channel.a / sums.pixels, channel.b / sums.pixels, score, limit};
            }
        }
        return worst;
    }

    void note_sensitivity(const BlockSums& sums, double limit) {
        double least_share = std::numeric_limits<double>::infinity();
        bool has_noise = false;
        for (std::size_t c = 0; c < color_channels; ++c) {
            if (const ChannelSums& channel = sums.channels[c]; level_of(channel) > 0) {
                const double noise = limit * std::sqrt(channel.variance);
                least_share =
                    std::min(least_share, (rounding_of(channel, sums.pixels) + noise) / level_of(channel));
                has_noise = has_noise || noise > 0;
            }
        }
        result_.sensitivity = std::min(result_.sensitivity, least_share);
        if (has_noise) {
            noisy_sensitivities_.push_back(least_share);
        }
    }

    void mark(const BlockDifference& found) {
        const auto change =
            static_cast<float>((found.mean_b - found.mean_a) / level_of({found.mean_a, found.mean_b}));
        for (int y = found.block.y0; y < found.block.y1; ++y) {
            float* const row = &result_.changes[&a_.at(found.block.x0, y) - a_.pixels().data()];
            std::replace(row, row + found.block.width(), 0.0F, change);
        }
    }

    const Film& a_;
    const Film& b_;
    CompareOptions options_;
    std::vector<double> limits_;
    double squared_differences_ = 0;
    std::vector<double> noisy_sensitivities_;
    Comparison result_{.identical = true, .sensitivity = std::numeric_limits<double>::infinity()};
};

void check_comparable(const Film& film, bool has_variance, std::string_view which) {
    const PixelWindow& window = film.window();
    const auto finite = [](float value) { return std::isfinite(value); };
    const auto is_moment = [](float value) { return std::isfinite(value) && value >= 0; };
    for (int y = window.y0; y < window.y1; ++y) {
        for (int x = window.x0; x < window.x1; ++x) {
            const FilmPixel& pixel = film.at(x, y);
            if (has_variance && !(pixel.count >= 1 && pixel.count <= max_samples)) {
                throw Error(
                    fmt::format("pixel {},{} of the {} render has {} samples", x, y, which, pixel.count));
            }
            if (!std::all_of(pixel.mean.begin(), pixel.mean.end(), finite) ||
                (has_variance && !std::all_of(pixel.m2.begin(), pixel.m2.end(), is_moment))) {
                throw Error(
                    fmt::format("pixel {},{} of the {} render has no finite mean and variance", x, y, which));
            }
        }
    }
}

std::string change_text(std::size_t channel, double a, double b) {
    const std::string share = a == 0 ? "" : fmt::format(" ({:+.2f}%)", 100 * (b - a) / std::abs(a));
    return fmt::format("{:<5} {:.5g} to {:.5g}{}", channel_names[channel], a, b, share);
}

}  // namespace

Comparison compare(const Film& a, const Film& b, const CompareOptions& options) {
    if (a.window() != b.window() || a.window().area() == 0) {
        const auto text = [](const PixelWindow& window) {
            return fmt::format("{}x{} at {},{}", window.width(), window.height(), window.x0, window.y0);
        };
        throw Error(fmt::format("the renders must cover the same pixels, but one is {} and the other {}",
                                text(a.window()), text(b.window())));
    }
    check_comparable(a, options.a_has_variance, "first");
    check_comparable(b, options.b_has_variance, "second");
    return BlockSearch(a, b, options).run();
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
        text += fmt::format(
            "A change of about {:.3g}% in the brightness of a sixteenth of the image would show.\n",
            100 * comparison.sensitivity);
    }
    return text;
}

}  // namespace raykiln
