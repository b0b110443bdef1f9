#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "raykiln/scene/vectors.h"

namespace raykiln::test {

/// Above this, counts do not follow their density. Chance alone gets there about three times in 100,000.
inline constexpr double chi_square_limit = 4;

/// Compares points of the square [-1, 1]^2 with a density.
class SquareHistogram {
public:
    /// Where `deviate` needs the density. Their number is a multiple of any vector's lanes.
    [[nodiscard]] static std::vector<V2f> nodes();

    void add(const V2f& point);

    /// Counts a sample that gave no point. The density is expected to integrate to the share of the others.
    void add_failure() { ++counts_.back(); }

    /// Pearson's statistic as a standard normal deviate.
    [[nodiscard]] double deviate(std::span<const float> density_at_nodes) const;

private:
    static constexpr std::size_t cells = 16;
    static constexpr std::size_t nodes_per_cell = 24;

    std::vector<double> counts_ = std::vector<double>(cells * cells + 1);
};

}  // namespace raykiln::test
