#include "caustics/occupancy.h"

#include <algorithm>
#include <bit>

#include "sampling/scramble.h"

namespace raykiln {
namespace {

constexpr std::size_t most_filtered_points = 1U << 15U;

/// With more, floats would not place a point within its cell.
constexpr float most_cells_across = 0x1p18F;

/// A point sets eight bits on each level, and shares many of those with its neighbours.
constexpr std::size_t words_per_point = 8;

}  // namespace

Occupancy::Occupancy(std::span<const V3f> points, const Box3f& bounds, const CellIndex& cells) {
    if (points.empty() || points.size() > most_filtered_points ||
        !(bounds.size().length() < most_cells_across * cells.cell_size(cells.bottom_level()))) {
        return;
    }
    corner = bounds.min - V3f(cells.cell_size(cells.top_level()));
    words.resize(std::bit_ceil(points.size() * words_per_point));
    for (int level = cells.bottom_level(); level <= cells.top_level(); ++level) {
        const float scale = 1 / cells.cell_size(level);
        for (const V3f& point : points) {
            const V3f place = (point - corner) * scale;
            std::array<std::array<std::uint32_t, 2>, 3> terms{};
            for (int axis = 0; axis < 3; ++axis) {
                const auto term = [&](float step) {
                    return static_cast<std::uint32_t>(place[axis] + step) * axis_factors[axis];
                };
                terms[axis] = {term(-0.5F), term(0.5F)};
            }
            for (unsigned i = 0; i < 8; ++i) {
                const std::uint32_t bit =
                    hash(terms[0][i & 1U] + terms[1][i >> 1U & 1U] + terms[2][i >> 2U] + level);
                words[bit >> 5U & (words.size() - 1)] |= 1U << bit % 32;
            }
        }
    }
}

}  // namespace raykiln
