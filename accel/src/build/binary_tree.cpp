#include "build/binary_tree.h"

#include <algorithm>
#include <atomic>
#include <optional>

#include "build/object_split.h"
#include "build/spatial_split.h"
#include "build/sweep.h"

namespace raykiln::accel::build {
namespace {

struct Effort {
    int max_bins;
    std::size_t sweep_size;
};

/// Chooses a way to split each node, from the root down.
class TopDownBuilder {
public:
    TopDownBuilder(const CostModel& model, const Effort& effort, const Clipper* clipper)
        : model_(model), effort_(effort), clipper_(clipper) {}

    void build(BinaryNode& node, const Range& range, std::size_t depth, NodePool& pool) const {
        const std::optional<std::array<Range, 2>> sides = divide(range, depth);
        if (!sides) {
            build_by_sweeps(node, range.items, depth, model_, pool);
            return;
        }
        node.children = pool.take_pair();
        const bool in_parallel = range.items.size() > task_size;
        NodePool forked = pool.fork();
        invoke_both(
            in_parallel, [&] { build(node.children[0], (*sides)[0], depth + 1, pool); },
            [&] { build(node.children[1], (*sides)[1], depth + 1, in_parallel ? forked : pool); });
        node.refit();
    }

private:
    /// Gives nothing if the rest is better left to sweeps.
    [[nodiscard]] std::optional<std::array<Range, 2>> divide(const Range& range, std::size_t depth) const {
        const std::size_t count = range.items.size();
        const bool few = count <= effort_.sweep_size;
        const float area = range.extents.bounds.area();
        const bool may_cut =
            clipper_ != nullptr && range.budget() > 0 && area > 8 * model_.leaf_price && count > 4;
        if (few && (!may_cut || must_halve(depth + 1, count))) {
            return std::nullopt;
        }
        if (must_halve(depth + 1, count)) {
            return split_in_half(range, model_);
        }
        const ObjectSplit object =
            find_object_split(range, model_, std::min<int>(effort_.max_bins, 16 + count / 16));
        const Box overlap = intersection(object.sides[0].box, object.sides[1].box);
        if (may_cut && (!object.split || (!overlap.empty() && overlap.area() > 2 * model_.leaf_price))) {
            const SpatialSplit spatial = find_spatial_split(range, *clipper_, model_, 16);
            if (spatial.split.cost < object.split.cost) {
                const std::array<Range, 2> sides = apply(spatial, range, *clipper_, model_);
                if (!sides[0].items.empty() && !sides[1].items.empty()) {
                    return sides;
                }
            }
        }
        if (object.split) {
            return apply(object, range);
        }
        return few ? std::nullopt : std::optional(split_in_half(range, model_));
    }

    CostModel model_;
    Effort effort_;
    const Clipper* clipper_;
};

BinaryTree build_over(References references, int leaf_shift, const Effort& effort, const Clipper* clipper) {
    BinaryTree tree{references.centre, references.scale, references.radius, references.count, nullptr, {}};
    if (references.count == 0) {
        return tree;
    }
    const std::span<const Reference> items = references.items.span().first(references.count);
    const Range all{items,
                    reduce_chunks(items.size(),
                                  [&](std::size_t begin, std::size_t end) {
                                      return measure(items.subspan(begin, end - begin));
                                  }),
                    references.items.span(), references.scratch.span()};
    const float mean_length = sum_of_three(all.extents.lengths) / static_cast<float>(items.size());
    const CostModel model{leaf_shift, mean_length * mean_length};

    // Only the pages that are used take memory.
    const std::size_t most_tasks = 1 + max_binary_depth * (all.room.size() / task_size);
    tree.storage = HugeArray<BinaryNode>(2 * all.room.size() + most_tasks * NodePool::batch_size);
    tree.root = tree.storage.data();
    std::atomic<BinaryNode*> free_nodes = tree.root + 1;
    NodePool pool(free_nodes);
    TopDownBuilder(model, effort, clipper).build(*tree.root, all, 0, pool);
    return tree;
}

}  // namespace

BinaryTree build_binary_tree(const MeshView& mesh, const Vec3& centre, BuildQuality quality) {
    constexpr int leaf_shift = std::countr_zero(leaf_width);
    if (quality == BuildQuality::fast) {
        return build_over(make_references(mesh, centre, 0), leaf_shift, {32, 32}, nullptr);
    }
    References references = make_references(mesh, centre, mesh.face_count() / 2);
    const Clipper clipper(mesh, centre, references.scale);
    return build_over(std::move(references), leaf_shift, {32, 64}, &clipper);
}

BinaryTree build_binary_tree(std::span<const InstanceBounds> instances, const Vec3& centre) {
    return build_over(make_references(instances, centre), 0, {32, 32}, nullptr);
}

}  // namespace raykiln::accel::build
