#include "build/sweep.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "build/bins.h"

namespace raykiln::accel::build {
namespace {

/// Sorts once along each axis, and keeps all three orders through stable partitions (Wald, Boulos and Shirley
/// 2007, "Ray tracing deformable scenes using dynamic bounding volume hierarchies").
class Sweeper {
public:
    Sweeper(std::span<const Reference> items, const CostModel& model, NodePool& pool)
        : items_(items), model_(model), pool_(pool) {
        sort();
    }

    void build(BinaryNode& node, int begin, int end, std::size_t depth) {
        const int count = end - begin;
        const bool fits = static_cast<std::size_t>(count) <= model_.leaf_size();
        if (fits) {
            make_leaf(node, begin, end);
            if (count == 1 || depth >= max_binary_depth || node.box.area() < model_.leaf_price * 2) {
                return;
            }
        }
        const Split split =
            must_halve(depth, count) ? Split{0, 0, begin + count / 2} : cheapest_split(begin, end);
        if (fits && split.cost >= node.box.area() * 0.7F + model_.leaf_price) {
            return;
        }
        keep_sides_together(split, begin, end);
        node.children = pool_.take_pair();
        build(node.children[0], begin, split.position, depth + 1);
        build(node.children[1], split.position, end, depth + 1);
        node.refit();
    }

private:
    using Order = std::array<std::uint8_t, max_sweep_size>;

    /// A rank is the number of smaller keys: quadratic, but without branches and eight keys at a time. A key
    /// is the centroid, quantised, above the reference's number, which breaks ties.
    void sort() {
        Box centroids;
        for (const Reference& item : items_) {
            centroids.extend(item.box().centroid());
        }
        const BinGrid grid(centroids, 1 << 20);
        alignas(Int4) std::array<std::array<std::int32_t, max_sweep_size + 4>, 3> keys;
        const int count = static_cast<int>(items_.size());
        for (int i = 0; i < count; ++i) {
            const Int4 key = grid.bin_of(items_[i].box().centroid()) * static_cast<int>(max_sweep_size) + i;
            keys[0][i] = key[0];
            keys[1][i] = key[1];
            keys[2][i] = key[2];
        }
        for (int axis = 0; axis < 3; ++axis) {
            std::fill_n(&keys[axis][count], 4, 0);
        }
        for (int i = 0; i < count; i += 4) {
            std::array<Int4, 3> four, ranks{};
            for (int axis = 0; axis < 3; ++axis) {
                std::memcpy(&four[axis], &keys[axis][i], sizeof(Int4));
            }
            for (int j = 0; j < count; ++j) {
                ranks[0] -= four[0] > keys[0][j];
                ranks[1] -= four[1] > keys[1][j];
                ranks[2] -= four[2] > keys[2][j];
            }
            for (int k = 0; k < std::min(4, count - i); ++k) {
                for (int axis = 0; axis < 3; ++axis) {
                    orders_[axis][ranks[axis][k]] = static_cast<std::uint8_t>(i + k);
                }
            }
        }
    }

    void make_leaf(BinaryNode& node, int begin, int end) const {
        Box box;
        for (int i = 0; i < static_cast<int>(leaf_width); ++i) {
            const Reference& item = items_[orders_[0][std::min(begin + i, end - 1)]];
            box.extend(item.box());
            node.primitives[i] = item.id() | (begin + i < end ? 0 : no_id);
        }
        node.box = box;
        node.children = nullptr;
        node.leaves = 1;
    }

    void extend(AxisBoxes& boxes, int position) const {
        boxes[0].extend(items_[orders_[0][position]].box());
        boxes[1].extend(items_[orders_[1][position]].box());
        boxes[2].extend(items_[orders_[2][position]].box());
    }

    [[nodiscard]] Split cheapest_split(int begin, int end) const {
        std::array<Float4, max_sweep_size> cost_above;
        AxisBoxes boxes;
        for (int i = end - 1; i > begin; --i) {
            extend(boxes, i);
            cost_above[i] = model_.cost(boxes, Int4{} + (end - i));
        }
        CheapestSplit cheapest;
        boxes = {};
        for (int i = begin + 1; i < end; ++i) {
            extend(boxes, i - 1);
            cheapest.offer(model_.cost(boxes, Int4{} + (i - begin)) + cost_above[i], i);
        }
        return cheapest.best();
    }

    void keep_sides_together(const Split& split, int begin, int end) {
        std::array<std::uint8_t, max_sweep_size> is_second;
        for (int i = begin; i < end; ++i) {
            is_second[orders_[split.axis][i]] = i >= split.position ? 1 : 0;
        }
        for (const int axis : {(split.axis + 1) % 3, (split.axis + 2) % 3}) {
            const Order old = orders_[axis];
            int first = begin;
            int second = split.position;
            for (int i = begin; i < end; ++i) {
                const int step = is_second[old[i]];
                orders_[axis][first + ((second - first) & -step)] = old[i];
                first += 1 - step;
                second += step;
            }
        }
    }

    std::span<const Reference> items_;
    CostModel model_;
    NodePool& pool_;
    std::array<Order, 3> orders_{};
};

}  // namespace

void build_by_sweeps(BinaryNode& node, std::span<const Reference> items, std::size_t depth,
                     const CostModel& model, NodePool& pool) {
    Sweeper(items, model, pool).build(node, 0, static_cast<int>(items.size()), depth);
}

}  // namespace raykiln::accel::build
