#include "builder/object_split.h"

namespace raykiln::accel::builder {
namespace {

Bins bin_centroids(std::span<const Reference> items, const BinGrid grid) {
    Bins bins(grid);
    for_each_interleaved(items, [&](const Reference& item) {
        const Float4 lower = item.box().lower;
        const Float4 upper = item.box().upper;
        const Int4 index = grid.bin_of(lower + upper);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
            Bins::Bin& bin = bins[index[axis]];
            bin.boxes[axis].extend({lower, upper});
            ++bin.entries[axis];
        }
    });
    bins.copy_entries_to_exits();
    return bins;
}

template <int Axis>
std::array<Range, 2> partition_by_centroid(const Range& range, const BinGrid& grid, int position) {
    return partition(range, [grid, position](const Reference& item, auto& sorter) {
        sorter.put(item, grid.bin_of(item.box().centroid())[Axis] >= position);
    });
}

}  // namespace

Bins bin_objects(const Range& range, int bin_count) {
    const BinGrid grid(range.extents.centroids, bin_count);
    return reduce_chunks(range.items.size(), [&](std::size_t begin, std::size_t end) {
        return bin_centroids(range.items.subspan(begin, end - begin), grid);
    });
}

std::array<Range, 2> split_objects(const Range& range, const Bins& bins, const Split& split) {
    constexpr std::array along{partition_by_centroid<0>, partition_by_centroid<1>, partition_by_centroid<2>};
    return along[split.axis](range, bins.grid(), split.position);
}

std::array<Range, 2> split_in_half(const Range& range, const CostModel& model) {
    const Reference* middle = &range.items[model.leaves_for(range.items.size()) / 2 * model.leaf_size()];
    return partition(range,
                     [middle](const Reference& item, auto& sorter) { sorter.put(item, &item >= middle); });
}

}  // namespace raykiln::accel::builder
