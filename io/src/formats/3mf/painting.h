#pragma once

// Slicers let their users paint with filaments. A painted triangle is cut at the middles of its edges, again
// and again, and each piece names a filament.

#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "raykiln/scene/mesh.h"

namespace raykiln::io::threemf {

struct PaintedPiece {
    Triangle vertices{};
    /// From 1, or 0 where there is no paint.
    std::uint32_t filament = 0;
};

/// Cuts the triangles of one mesh, and adds the new points to its list.
class PaintCutter {
public:
    explicit PaintCutter(std::vector<V3d>& points) : points_(points) {}

    /// `code` is a triangle's `paint_color` or `mmu_segmentation` attribute. None if it is damaged.
    [[nodiscard]] std::optional<std::vector<PaintedPiece>> cut(const Triangle& triangle,
                                                               std::string_view code);

    [[nodiscard]] bool has_cut() const { return !middle_of_edge_.empty(); }

    /// For after all cuts: the triangle, divided wherever a neighbour has cut their common edge. Rounding
    /// would otherwise open a crack there.
    [[nodiscard]] std::vector<Triangle> joined_to_neighbours(const Triangle& triangle);

private:
    [[nodiscard]] std::uint32_t middle(std::uint32_t a, std::uint32_t b);
    [[nodiscard]] std::vector<Triangle> children(const Triangle& triangle, unsigned cut_edges,
                                                 unsigned first_corner);

    std::vector<V3d>& points_;
    std::unordered_map<std::uint64_t, std::uint32_t> middle_of_edge_;
    std::size_t joins_ = 0;
};

}  // namespace raykiln::io::threemf
