#pragma once

#include <numbers>

#include "builder/box.h"

namespace raykiln::accel::builder {

/// How the cost of tracing a subtree is taken to grow with its number of leaves.
enum class Growth {
    /// About as the square root. That is close to the truth for surfaces, and gives much better trees than
    /// the classic heuristic. But where boxes overlap so much that no split pays, it would peel off one leaf
    /// at a time.
    sublinear,
    linear
};

/// The surface area heuristic (MacDonald and Booth 1990), with three changes: primitives are counted in whole
/// leaves, the cost grows more slowly than their number, and each leaf is charged for its memory.
struct CostModel {
    /// The base 2 logarithm of the most primitives in a leaf.
    int leaf_shift = 0;
    /// The area that a further leaf must save to be worth its bytes.
    float leaf_price = 0;

    [[nodiscard]] int leaf_size() const { return 1 << leaf_shift; }

    /// For a number of primitives, or for four numbers.
    template <class Count>
    [[nodiscard]] Count leaves_for(Count count) const {
        return (count + (leaf_size() - 1)) >> leaf_shift;
    }

    /// The costs of four subtrees, in units of a leaf test times area.
    [[nodiscard]] Float4 cost(Float4 area, Int4 count, Growth growth) const {
        const Float4 leaves = to_float4(leaves_for(count));
        // Passes through (0, 0) and (1, 1).
        constexpr float root_2 = std::numbers::sqrt2_v<float>;
        constexpr float root_3 = std::numbers::sqrt3_v<float>;
        const Float4 steps =
            growth == Growth::linear ? leaves : (sqrt(leaves + 2) - root_2) * (root_3 + root_2);
        return area * steps + leaf_price * leaves;
    }

    /// What a split of a node must cost less than, to count as a gain over leaving it whole.
    [[nodiscard]] float cost_to_beat(float area, int count) const {
        constexpr float worthwhile_area = 0.9F;
        return cost(splat(area * worthwhile_area), Int4{} + count, Growth::sublinear)[0];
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

}  // namespace raykiln::accel::builder
