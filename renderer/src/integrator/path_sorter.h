#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "integrator/queues.h"
#include "render_context.h"

namespace raykiln {

/// Brings together the paths that need the same shading. A vector takes as long as its most demanding lane,
/// and scattered rays land on all kinds of surface, or on none.
class PathSorter {
public:
    explicit PathSorter(const RenderContext& context);

    /// The paths must be past their first vertex, and have been cast.
    void sort(PathQueue& paths);

private:
    enum Kind : std::uint8_t { miss, plain, textured, layered, layered_and_textured };
    /// Two places of the queue.
    using Swap = std::array<std::uint16_t, 2>;

    [[nodiscard]] static Kind kind_of(const MaterialRecord& record);
    void find_kinds(const PathQueue& paths);
    void swap(PathQueue& paths, std::span<const Swap> swaps);

    const RenderContext& context_;
    std::vector<Kind> kind_of_material_;
    Column<Kind> kinds_{};
    Column<Swap> swaps_{};
};

}  // namespace raykiln
