#include "build/collapse.h"

#include <cstdint>

#include "build/parallel.h"

namespace raykiln::accel::build {
namespace {

constexpr std::uint32_t share_bits = 3;

/// Element `i` describes the best way to fit a subtree into at most `i + 1` slots of a wide node.
struct Forests {
    std::array<float, node_width> cost{};
    std::array<std::uint32_t, node_width> nodes{};
};

/// How many of `slots` go to the first child; 0 if the node had better stay whole.
std::size_t first_share(const BinaryNode& node, std::size_t slots) {
    return node.shares >> (share_bits * (slots - 1)) & ((1U << share_bits) - 1);
}

Forests plan_subtree(BinaryNode& node) {
    node.shares = 0;
    Forests best;
    if (node.is_leaf()) {
        return best;
    }
    Forests first;
    Forests second;
    invoke_both(
        node.leaves > task_size, [&] { first = plan_subtree(node.children[0]); },
        [&] { second = plan_subtree(node.children[1]); });

    std::array<std::uint32_t, node_width> shares{};
    for (std::uint32_t i = 1; i < node_width; ++i) {
        best.cost[i] = infinity;
        for (std::uint32_t share = 1; share <= i; ++share) {
            const float cost = first.cost[share - 1] + second.cost[i - share];
            shares[i] = cost < best.cost[i] ? share : shares[i];
            best.cost[i] = std::min(best.cost[i], cost);
        }
        best.nodes[i] = first.nodes[shares[i] - 1] + second.nodes[i - shares[i]];
    }
    best.cost[0] = best.cost.back() + node.box.area();
    best.nodes[0] = best.nodes.back() + 1;
    node.primitives[0] = best.nodes[0];
    for (std::uint32_t i = 1; i < node_width; ++i) {
        if (best.cost[0] < best.cost[i]) {
            best.cost[i] = best.cost[0];
            best.nodes[i] = best.nodes[0];
        } else {
            node.shares |= shares[i] << (share_bits * i);
        }
    }
    return best;
}

void fill_slots(const BinaryNode& node, std::size_t slots, WideChildren& children) {
    const std::size_t share = first_share(node, slots);
    if (share == 0) {
        children.nodes[children.count++] = &node;
        return;
    }
    fill_slots(node.children[0], share, children);
    fill_slots(node.children[1], slots - share, children);
}

}  // namespace

void plan_collapse(BinaryNode& root) { plan_subtree(root); }

WideChildren wide_children(const BinaryNode& node) {
    WideChildren children;
    fill_slots(node, node_width, children);
    return children;
}

}  // namespace raykiln::accel::build
