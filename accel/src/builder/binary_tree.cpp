#include "builder/binary_tree.h"

#include <algorithm>
#include <atomic>
#include <optional>

#include "builder/object_split.h"
#include "builder/reinsertion.h"
#include "builder/spatial_split.h"
#include "builder/sweep.h"

namespace raykiln::accel::builder {
namespace {

using Children = std::array<Range, 2>;

/// Spatial splits may add one reference for this many faces.
constexpr std::size_t faces_a_duplicate = 2;

/// In leaf prices: the areas of a node, and of its children's overlap, below which cuts seldom pay.
constexpr float least_area_to_cut = 8;
constexpr float least_overlap_to_cut = 2;

/// The most that a leaf costs, in typical areas of a node's own references.
constexpr float highest_local_price = 8;

/// Small nodes get fewer bins, as clearing and searching them would take longer than filling them.
int bins_for(int references, int least) { return std::min(max_bins, least + references / 16); }

/// Chooses a way to split each node, from the root down.
class TopDownBuilder {
public:
    /// Without a clipper there are no spatial splits.
    TopDownBuilder(const CostModel& model, const Clipper* clipper) : model_(model), clipper_(clipper) {}

    void build(BinaryNode& node, const Range& range, std::size_t depth, NodePool& pool) const {
        const std::optional<Children> ranges = divide(range, depth);
        if (!ranges) {
            build_by_sweeps(node, range, depth, model_, pool);
            return;
        }
        BinaryNode* children = pool.take_pair();
        const auto build_child = [&](std::size_t i, NodePool& nodes) {
            suited_to((*ranges)[i]).build(children[i], (*ranges)[i], depth + 1, nodes);
        };
        const bool in_parallel = range.items.size() > task_size;
        NodePool forked = pool.fork();
        invoke_both(
            in_parallel, [&] { build_child(0, pool); }, [&] { build_child(1, in_parallel ? forked : pool); });
        node.adopt(children);
    }

private:
    /// Lowers the price of a leaf where the references are much smaller than those around them. Otherwise one
    /// vast ground plane would set a price at which nothing else in the scene matters.
    [[nodiscard]] TopDownBuilder suited_to(const Range& range) const {
        const float price = std::min(model_.leaf_price, highest_local_price * range.typical_area());
        return {{model_.leaf_shift, price}, clipper_};
    }

    /// Gives nothing if the rest is better left to sweeps. Not inlined, to keep the bins out of the
    /// recursion.
    [[gnu::noinline]] std::optional<Children> divide(const Range& range, std::size_t depth) const {
        const bool few = range.items.size() <= max_sweep_size;
        if (!must_halve(depth + 1, range.items.size()) && (!few || may_cut(range))) {
            if (std::optional<Children> ranges = divide_by_cost(range)) {
                return ranges;
            }
        }
        return few ? std::nullopt : std::optional(split_in_half(range, model_));
    }

    [[nodiscard]] std::optional<Children> divide_by_cost(const Range& range) const {
        const int count = static_cast<int>(range.items.size());
        const int room = static_cast<int>(range.room.size());
        const Bins objects = bin_objects(range, bins_for(count, 16));
        Split by_object = objects.cheapest_split(model_, Growth::sublinear, room);
        std::optional<Bins> slices;
        Split in_space;
        if (may_cut(range) && overlaps(objects, by_object)) {
            slices = bin_slices(range, bins_for(count, 8), *clipper_);
            in_space = slices->cheapest_split(model_, Growth::sublinear, room);
        }
        if (std::min(by_object.cost, in_space.cost) >=
            model_.cost_to_beat(range.extents.bounds.area(), count)) {
            by_object = objects.cheapest_split(model_, Growth::linear, room);
            in_space = slices ? slices->cheapest_split(model_, Growth::linear, room) : Split{};
        }
        if (in_space.cost < by_object.cost) {
            const Children ranges = split_space(range, *slices, in_space, *clipper_, model_);
            if (!ranges[0].items.empty() && !ranges[1].items.empty()) {
                return ranges;
            }
        }
        return by_object ? std::optional(split_objects(range, objects, by_object)) : std::nullopt;
    }

    [[nodiscard]] bool may_cut(const Range& range) const {
        return clipper_ != nullptr && range.budget() > 0 && range.items.size() > leaf_width &&
               range.extents.bounds.area() > least_area_to_cut * model_.leaf_price;
    }

    /// Whether an object split leaves enough overlap for a spatial split to be worth the search.
    [[nodiscard]] bool overlaps(const Bins& bins, const Split& split) const {
        const auto [first, second] = bins.sides_of(split);
        const Box overlap = intersection(first.box, second.box);
        return !split || (!overlap.empty() && overlap.area() > least_overlap_to_cut * model_.leaf_price);
    }

    CostModel model_;
    const Clipper* clipper_;
};

BinaryTree build_over(References references, int leaf_shift, const Clipper* clipper) {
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
    const CostModel model{leaf_shift, all.typical_area()};

    // Only the pages that are used take memory.
    const std::size_t most_tasks = 1 + max_binary_depth * (all.room.size() / task_size);
    tree.storage = HugeArray<BinaryNode>(2 * all.room.size() + most_tasks * NodePool::batch_size);
    tree.root = tree.storage.data();
    std::atomic<BinaryNode*> free_nodes = tree.root + 1;
    NodePool pool(free_nodes);
    TopDownBuilder(model, clipper).build(*tree.root, all, 0, pool);
    return tree;
}

}  // namespace

BinaryTree build_binary_tree(const MeshView& mesh, const Vec3& centre, BuildQuality quality) {
    constexpr int leaf_shift = std::countr_zero(leaf_width);
    const bool cuts = quality == BuildQuality::high;
    References references = make_references(mesh, centre, cuts ? mesh.face_count() / faces_a_duplicate : 0);
    const Clipper clipper(mesh, centre, references.scale);
    BinaryTree tree = build_over(std::move(references), leaf_shift, cuts ? &clipper : nullptr);
    if (tree.root != nullptr) {
        reinsert(*tree.root, quality);
    }
    return tree;
}

BinaryTree build_binary_tree(std::span<const Box3d> instances, const Vec3& centre) {
    return build_over(make_references(instances, centre), 0, nullptr);
}

}  // namespace raykiln::accel::builder
