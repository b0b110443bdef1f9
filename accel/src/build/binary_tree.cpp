#include "build/binary_tree.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "build/parallel.h"

namespace raykiln::accel::build {
namespace {

/// Top-down binned SAH (Wald 2007), counting primitives in whole leaves.
class BinaryBuilder {
public:
    BinaryBuilder(BinaryNode* free_nodes, std::size_t leaf_size) : free_(free_nodes), leaf_size_(leaf_size) {}

    void build(BinaryNode& node, std::span<Reference> items, std::size_t depth) {
        node = {};
        Box centroids;
        for (const Reference& item : items) {
            node.box.extend(item.box());
            centroids.extend(item.box().centroid());
        }
        if (items.size() <= leaf_size_) {
            node.primitives.fill(no_id);
            std::ranges::transform(items, node.primitives.begin(), &Reference::id);
            node.leaves = 1;
            return;
        }
        const bool too_deep = depth + std::bit_width(items.size()) >= max_binary_depth;
        std::size_t middle = too_deep ? 0 : split(items, centroids);
        if (middle == 0) {
            middle = leaves_for(items.size() / 2) * leaf_size_;
        }
        node.children = free_.fetch_add(2);
        invoke_both(
            items.size() > task_size, [&] { build(node.children[0], items.first(middle), depth + 1); },
            [&] { build(node.children[1], items.subspan(middle), depth + 1); });
        node.leaves = node.children[0].leaves + node.children[1].leaves;
    }

private:
    static constexpr int bins = 16;

    [[nodiscard]] std::size_t leaves_for(std::size_t count) const {
        return (count + leaf_size_ - 1) / leaf_size_;
    }

    [[nodiscard]] std::size_t split(std::span<Reference> items, const Box& centroids) const {
        const Float4 scale = (bins - 0.5F) / max(centroids.extent(), splat(0x1p-100F));
        const auto bin_of = [&](const Reference& r) {
            return truncate((r.box().centroid() - centroids.lower) * scale);
        };
        float best_cost = infinity;
        int best_axis = -1;
        int best_bin = 0;
        for (int axis = 0; axis < 3; ++axis) {
            std::array<Box, bins> boxes;
            std::array<std::size_t, bins> counts{};
            for (const Reference& item : items) {
                boxes[bin_of(item)[axis]].extend(item.box());
                ++counts[bin_of(item)[axis]];
            }
            std::array<Box, bins> above = boxes;
            for (int bin = bins - 2; bin > 0; --bin) {
                above[bin].extend(above[bin + 1]);
            }
            Box below;
            std::size_t count = 0;
            for (int bin = 1; bin < bins; ++bin) {
                below.extend(boxes[bin - 1]);
                count += counts[bin - 1];
                const float cost = below.area() * static_cast<float>(leaves_for(count)) +
                                   above[bin].area() * static_cast<float>(leaves_for(items.size() - count));
                if (count > 0 && count < items.size() && cost < best_cost) {
                    best_cost = cost;
                    best_axis = axis;
                    best_bin = bin;
                }
            }
        }
        if (best_axis < 0) {
            return 0;
        }
        const auto is_below = [&](const Reference& r) { return bin_of(r)[best_axis] < best_bin; };
        return static_cast<std::size_t>(std::partition(items.begin(), items.end(), is_below) - items.begin());
    }

    std::atomic<BinaryNode*> free_;
    std::size_t leaf_size_;
};

BinaryTree build_over(References references, std::size_t leaf_size) {
    BinaryTree tree{references.centre, references.scale, references.radius, references.count, nullptr, {}};
    if (references.count > 0) {
        tree.storage = HugeArray<BinaryNode>(2 * references.count);
        tree.root = tree.storage.data();
        BinaryBuilder(tree.root + 1, leaf_size)
            .build(*tree.root, references.items.span().first(references.count), 0);
    }
    return tree;
}

}  // namespace

BinaryTree build_binary_tree(const MeshView& mesh, const Vec3& centre, BuildQuality /*quality*/) {
    return build_over(make_references(mesh, centre, 0), leaf_width);
}

BinaryTree build_binary_tree(std::span<const InstanceBounds> instances, const Vec3& centre) {
    return build_over(make_references(instances, centre), 1);
}

}  // namespace raykiln::accel::build
