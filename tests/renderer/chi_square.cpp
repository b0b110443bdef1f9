#include "chi_square.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace raykiln::test {
namespace {

/// Wilson and Hilferty 1931. Cells that expect few counts are pooled.
double chi_square_deviate(std::span<const double> observed, std::span<const double> expected) {
    constexpr double fewest = 10;
    double statistic = 0;
    double freedom = 0;
    double pooled_excess = 0;
    double pooled_expected = 0;
    for (std::size_t i = 0; i < observed.size(); ++i) {
        if (expected[i] < fewest) {
            pooled_excess += observed[i] - expected[i];
            pooled_expected += expected[i];
        } else {
            statistic += std::pow(observed[i] - expected[i], 2) / expected[i];
            ++freedom;
        }
    }
    statistic += std::pow(pooled_excess, 2) / std::max(pooled_expected, fewest);
    const double variance = 2 / (9 * freedom);
    return (std::cbrt(statistic / freedom) - (1 - variance)) / std::sqrt(variance);
}

}  // namespace

std::vector<V2f> SquareHistogram::nodes() {
    constexpr std::size_t side = cells * nodes_per_cell;
    const auto coordinate = [](std::size_t i) { return static_cast<float>(2 * i + 1) / side - 1; };
    std::vector<V2f> points;
    for (std::size_t i = 0; i < side * side; ++i) {
        points.emplace_back(coordinate(i % side), coordinate(i / side));
    }
    return points;
}

void SquareHistogram::add(const V2f& point) {
    const auto cell = [](float x) {
        return std::min(static_cast<std::size_t>((x + 1) / 2 * cells), cells - 1);
    };
    if (std::abs(point.x) <= 1 && std::abs(point.y) <= 1) {
        ++counts_[cell(point.y) * cells + cell(point.x)];
    } else {
        add_failure();
    }
}

double SquareHistogram::deviate(std::span<const float> density_at_nodes) const {
    constexpr std::size_t side = cells * nodes_per_cell;
    constexpr double node_area = 4.0 / (side * side);
    const double total = std::accumulate(counts_.begin(), counts_.end(), 0.0);
    std::vector<double> expected(counts_.size());
    for (std::size_t i = 0; i < density_at_nodes.size(); ++i) {
        expected[i / side / nodes_per_cell * cells + i % side / nodes_per_cell] +=
            total * node_area * density_at_nodes[i];
    }
    // Small errors of integration add up in what is left over, so failures count only where they are common.
    const double rest = total - std::accumulate(expected.begin(), expected.end(), 0.0);
    const bool negligible = std::abs(rest - counts_.back()) < total / 1000;
    expected.back() = negligible ? counts_.back() : rest;
    return chi_square_deviate(counts_, expected);
}

}  // namespace raykiln::test
