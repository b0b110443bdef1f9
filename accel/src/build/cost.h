#pragma once

#include <cstddef>

#include "build/box.h"

namespace raykiln::accel::build {

/// The surface area heuristic (MacDonald and Booth 1990), with two changes: primitives are counted in whole
/// leaves, and each leaf is charged for its memory.
struct CostModel {
    /// The base 2 logarithm of the most primitives in a leaf.
    int leaf_shift = 0;
    /// The area that a further leaf must save to be worth its bytes.
    float leaf_price = 0;

    [[nodiscard]] std::size_t leaf_size() const { return std::size_t{1} << leaf_shift; }

    /// For a number of primitives, or for four numbers.
    template <class Count>
    [[nodiscard]] Count leaves_for(Count count) const {
        return (count + ((1 << leaf_shift) - 1)) >> leaf_shift;
    }

    /// The cost of three subtrees at once. An empty one costs infinity or NaN.
    [[nodiscard]] Float4 cost(const AxisBoxes& boxes, Int4 counts) const {
        return (areas(boxes) + leaf_price) * to_float4(leaves_for(counts));
    }
};

/// A division of a node, before bin or primitive number `position` along an axis.
struct Split {
    float cost = infinity;
    int axis = 0;
    int position = 0;

    explicit operator bool() const { return cost < infinity; }
};

/// Keeps the cheapest of the splits offered, along the three axes at once.
class CheapestSplit {
public:
    void offer(Float4 cost, int position) {
        const Int4 better = cost < cost_;
        position_ = better ? Int4{} + position : position_;
        cost_ = min(cost, cost_);
    }

    [[nodiscard]] Split best() const {
        const int axis = largest_axis(-cost_);
        return {cost_[axis], axis, position_[axis]};
    }

private:
    Float4 cost_ = splat(infinity);
    Int4 position_{};
};

}  // namespace raykiln::accel::build
