#pragma once

// Binned search for a split, along all three axes at once: Wald, "On fast construction of SAH-based bounding
// volume hierarchies", 2007. Object splits and spatial splits differ only in how they fill the bins.

#include <array>
#include <limits>
#include <memory>
#include <span>

#include "builder/cost.h"

namespace raykiln::accel::builder {

inline constexpr int max_bins = 32;

/// Divides a box into equal slices along each axis.
class BinGrid {
public:
    BinGrid(const Box& box, int bins)
        : origin_(box.lower),
          width_(max(shuffle<0, 1, 2, 2>(box.extent()), splat(min_extent)) / static_cast<float>(bins)),
          density_(1 / width_),
          last_(splat(static_cast<float>(bins - 1))) {}

    [[nodiscard]] int bins() const { return static_cast<int>(last_[0]) + 1; }
    [[nodiscard]] Float4 width() const { return width_; }

    /// For a point that is not below the box by a whole bin.
    [[nodiscard]] Int4 bin_of(Float4 point) const {
        return truncate(min((point - origin_) * density_, last_));
    }

    /// Where a bin begins.
    [[nodiscard]] float plane(int axis, int bin) const {
        return origin_[axis] + static_cast<float>(bin) * width_[axis];
    }
    [[nodiscard]] Float4 planes(Int4 bins) const { return origin_ + to_float4(bins) * width_; }

private:
    /// Keeps the density finite in a flat box.
    static constexpr float min_extent = 0x1p-100F;
    Float4 origin_;
    Float4 width_;
    Float4 density_;
    Float4 last_;
};

/// Neighbours tend to share a bin and wait for each other's stores, so this takes from two halves in turn.
template <class Item, class Visit>
void for_each_interleaved(std::span<const Item> items, const Visit& visit) {
    const std::size_t half = (items.size() + 1) / 2;
    for (std::size_t i = 0; i < items.size(); ++i) {
        visit(items[i / 2 + i % 2 * half]);
    }
}

/// What a split leaves on one of its sides.
struct SplitSide {
    Box box;
    int count = 0;
};

class Bins {
public:
    struct Bin {
        AxisBoxes boxes;
        /// How many references begin, and how many end, in this bin along each axis.
        Int4 entries{};
        Int4 exits{};
    };

    /// Initialises only the bins that are used, which matters in small nodes.
    explicit Bins(const BinGrid& grid) : grid_(grid), count_(grid.bins()) {
        std::uninitialized_default_construct_n(bins_.data(), count_);
    }

    [[nodiscard]] const BinGrid& grid() const { return grid_; }

    Bin& operator[](int bin) { return bins_[bin]; }

    void extend(const Bins& other) {
        for (int i = 0; i < count_; ++i) {
            extend(bins_[i].boxes, other.bins_[i].boxes);
            bins_[i].entries += other.bins_[i].entries;
            bins_[i].exits += other.bins_[i].exits;
        }
    }

    /// For references that each lie in one bin.
    void copy_entries_to_exits() {
        for (int i = 0; i < count_; ++i) {
            bins_[i].exits = bins_[i].entries;
        }
    }

    /// The cheapest split that leaves something on both sides, and at most `room` references in all.
    [[nodiscard]] Split cheapest_split(const CostModel& model, Growth growth,
                                       int room = std::numeric_limits<int>::max()) const {
        std::array<Float4, max_bins> cost_above;
        std::array<Int4, max_bins> count_above;
        AxisBoxes boxes;
        Int4 count{};
        for (int i = count_ - 1; i > 0; --i) {
            extend(boxes, bins_[i].boxes);
            count += bins_[i].exits;
            count_above[i] = count;
            cost_above[i] = model.cost(areas(boxes), count, growth);
        }
        CheapestSplit cheapest;
        boxes = {};
        count = Int4{};
        for (int i = 1; i < count_; ++i) {
            extend(boxes, bins_[i - 1].boxes);
            count += bins_[i - 1].entries;
            const Int4 allowed = (count > 0) & (count_above[i] > 0) & (count + count_above[i] <= room);
            cheapest.offer(
                allowed ? model.cost(areas(boxes), count, growth) + cost_above[i] : splat(infinity), i);
        }
        return cheapest.best();
    }

    [[nodiscard]] std::array<SplitSide, 2> sides_of(const Split& split) const {
        std::array<SplitSide, 2> sides;
        for (int i = 0; i < count_; ++i) {
            const bool above = i >= split.position;
            SplitSide& side = sides[above ? 1 : 0];
            side.box.extend(bins_[i].boxes[split.axis]);
            side.count += (above ? bins_[i].exits : bins_[i].entries)[split.axis];
        }
        return sides;
    }

private:
    static void extend(AxisBoxes& boxes, const AxisBoxes& others) {
        boxes[0].extend(others[0]);
        boxes[1].extend(others[1]);
        boxes[2].extend(others[2]);
    }

    BinGrid grid_;
    int count_;
    union {
        std::array<Bin, max_bins> bins_;
    };
};

}  // namespace raykiln::accel::builder
