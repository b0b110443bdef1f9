#include "caustics/emission_density.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace raykiln {
namespace {

/// The shares of the new density that are uniform, and that stay as they were.
constexpr double uniform_share = 0.1;
constexpr double kept_share = 0.05;

/// The rest goes to the bins that had values and, since those are few and noisy, to the bins within these
/// distances.
constexpr std::array<std::pair<std::size_t, double>, 4> blur_steps{
    {{0, 0.35}, {1, 0.25}, {4, 0.15}, {16, 0.1}}};

/// The share of the new density that each bin gets, apart from the uniform one.
std::vector<double> bin_masses(std::span<const double> squares, double total) {
    const std::size_t count = squares.size();
    std::vector<double> masses(count, kept_share / static_cast<double>(count));
    for (std::size_t bin = 0; bin < count; ++bin) {
        for (const auto& [reach, share] : blur_steps) {
            const std::size_t first = bin - std::min(bin, reach);
            const std::size_t end = std::min(bin + reach + 1, count);
            for (std::size_t other = first; other < end; ++other) {
                masses[other] += share * std::sqrt(squares[bin]) / total / static_cast<double>(end - first);
            }
        }
    }
    return masses;
}

}  // namespace

double sum_of_roots(std::span<const double> squares) {
    return std::transform_reduce(squares.begin(), squares.end(), 0.0, std::plus(),
                                 [](double square) { return std::sqrt(square); });
}

EmissionDensity::Sample EmissionDensity::sample(double u) const {
    const auto end = std::ranges::upper_bound(knots_.begin() + 1, knots_.end() - 1, u, {}, &Knot::u);
    const Knot& start = end[-1];
    const double weight = (end->place - start.place) / (end->u - start.u);
    return {std::min(start.place + weight * (u - start.u), 1 - 0x1p-53), weight};
}

void EmissionDensity::learn(std::span<const double> squares) {
    const double total = sum_of_roots(squares);
    if (!(total > 0 && std::isfinite(total))) {
        return;
    }
    const std::vector<double> masses = bin_masses(squares, total);
    const auto count = static_cast<double>(masses.size());
    std::vector<Knot> knots{{0, 0}};
    Knot last{0, 0};
    auto next = knots_.begin() + 1;
    for (std::size_t bin = 0; bin < masses.size(); ++bin) {
        const auto add = [&](const Knot& old) {
            const double mass =
                masses[bin] * (old.u - last.u) * count + uniform_share * (old.place - last.place);
            if (const double u = knots.back().u + mass; u > knots.back().u && old.place > last.place) {
                knots.push_back({u, old.place});
                last = old;
            }
        };
        const double end = static_cast<double>(bin + 1) / count;
        for (; next->u < end; ++next) {
            add(*next);
        }
        add({end, sample(end).place});
    }
    knots.back() = {1, 1};
    knots_ = std::move(knots);
}

}  // namespace raykiln
