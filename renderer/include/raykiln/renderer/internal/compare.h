#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "raykiln/scene/film.h"

namespace raykiln {

inline constexpr std::array<std::string_view, 4> channel_names{"red", "green", "blue", "alpha"};

/// What is known of two films beside their means.
struct CompareOptions {
    /// Without it, a film's `m2` and `count` are not read, and its noise is estimated from neighbouring
    /// pixels.
    bool a_has_variance = true;
    bool b_has_variance = true;
    /// Differences up to this share of a value, plus `rounding_step`, are never counted, because rounding
    /// does not average out as noise does. A running float mean of a million samples drifts by about
    /// sqrt(10^6) 2^-24.
    double rounding_share = 1e-4;
    double rounding_step = 0;
};

/// How one channel of two films compares over a block of pixels.
struct BlockDifference {
    PixelWindow block{};
    /// An index into `FilmPixel::mean`.
    std::size_t channel = 0;
    double mean_a = 0;
    double mean_b = 0;
    /// The distance between the means, in standard errors.
    double score = 0;
    /// The highest score that noise explains in a block of this size.
    double limit = 1;
};

struct Comparison {
    /// Of the blocks past their limit, the one with the highest score; if none is, the closest.
    BlockDifference worst{};
    /// Over all pixels.
    std::array<double, 4> mean_a{};
    std::array<double, 4> mean_b{};
    /// Whether every pixel has the same colour and alpha, to the last bit.
    bool identical = false;
    /// The least change of brightness that would be found in a sixteenth of the image, as a share: the median
    /// over those with noise. Infinite for black.
    double sensitivity = 0;
    /// The root mean square of the differences in red, green and blue, noise included.
    double rms_difference = 0;
    /// For each pixel, (b - a) / max(a, b) of the smallest block around it that differs, or else 0.
    std::vector<float> changes{};

    [[nodiscard]] bool differs() const { return worst.score > worst.limit; }
};

/// Tests whether two films differ by more than their noise, in blocks of every size from one pixel to all.
/// Renders of one picture are meant to fail less than once in 1,000 times, whatever their seeds and sample
/// counts. Throws `Error` if the windows differ, or if a pixel has no samples or is not finite.
[[nodiscard]] Comparison compare(const Film& a, const Film& b, const CompareOptions& options = {});

/// A few lines for a person: the verdict, the worst block, and the overall means.
[[nodiscard]] std::string describe(const Comparison& comparison);

/// The first film in grey, with warm colours where the second is brighter and cold ones where it is darker.
[[nodiscard]] Film difference_picture(const Film& a, const Comparison& comparison);

}  // namespace raykiln
