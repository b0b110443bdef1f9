#include "build/spatial_split.h"

#include <algorithm>
#include <utility>

namespace raykiln::accel::build {
namespace {

/// The first and last bin that a box reaches into, along each axis.
struct BinSpan {
    Int4 first;
    Int4 last;

    BinSpan(const BinGrid& grid, const Box& box) {
        // A box that only touches a bin is not in it, or regular tiles would all seem to cross a plane.
        const Float4 touch = grid.width() * 0x1p-10F;
        const Float4 lower = box.lower + touch;
        first = grid.bin_of(lower);
        last = grid.bin_of(max(lower, box.upper - touch));
    }
};

/// The cross sections of a triangle along one axis.
class Sections {
public:
    Sections(std::array<Float4, 3> corners, int axis) {
        const auto order = [&](Float4& a, Float4& b) {
            const Int4 swap = splat(b[axis]) < splat(a[axis]);
            const Float4 lower = swap ? b : a;
            b = swap ? a : b;
            a = lower;
        };
        auto& [low, middle, high] = corners;
        order(low, middle);
        order(middle, high);
        order(low, middle);
        // Keeps the slope of an edge that lies in a cutting plane finite.
        constexpr float min_run = 0x1p-60F;
        const auto slope = [&](Float4 edge) { return edge / std::max(edge[axis], min_run); };
        low_ = low;
        middle_ = middle;
        low_position_ = splat(low[axis]);
        middle_position_ = splat(middle[axis]);
        high_position_ = splat(high[axis]);
        long_slope_ = slope(high - low);
        lower_slope_ = slope(middle - low);
        upper_slope_ = slope(high - middle);
    }

    [[nodiscard]] Box at(float plane) const {
        const Float4 position = clamp(splat(plane), low_position_, high_position_);
        const Float4 on_long = low_ + (position - low_position_) * long_slope_;
        const Float4 on_short = middle_ + (position - middle_position_) *
                                              (position < middle_position_ ? lower_slope_ : upper_slope_);
        return {min(on_long, on_short), max(on_long, on_short)};
    }

    [[nodiscard]] Float4 middle_corner() const { return middle_; }

private:
    Float4 low_, middle_;
    Float4 low_position_, middle_position_, high_position_;
    Float4 long_slope_, lower_slope_, upper_slope_;
};

/// Adds a triangle's slices to the bins from `first` to `last` along an axis.
template <int Axis>
void add_slices(const Box& box, const std::array<Float4, 3>& corners, const BinGrid& grid, int first,
                int last, Bins& bins) {
    ++bins[first].entries[Axis];
    ++bins[last].exits[Axis];
    if (first == last) {
        bins[first].boxes[Axis].extend(box);
        return;
    }
    const Sections sections(corners, Axis);
    const auto inside = [&](const Box& b) {
        return Box{clamp(b.lower, box.lower, box.upper), clamp(b.upper, box.lower, box.upper)};
    };
    Box previous = sections.at(box.lower[Axis]);
    for (int bin = first; bin <= last; ++bin) {
        const Box next = sections.at(bin == last ? box.upper[Axis] : grid.plane(Axis, bin + 1));
        bins[bin].boxes[Axis].extend(inside(merge(previous, next)));
        previous = next;
    }
    const Float4 corner = clamp(sections.middle_corner(), box.lower, box.upper);
    if (corner[Axis] == sections.middle_corner()[Axis]) {
        bins[std::clamp(grid.bin_of(corner)[Axis], first, last)].boxes[Axis].extend(corner);
    }
}

Bins bin_pieces(std::span<const Reference> items, const BinGrid grid, const Clipper& clipper) {
    Bins bins(grid.bins());
    for (const Reference& item : items) {
        const Box box = item.box();
        const auto [first, last] = BinSpan(grid, box);
        const Int4 crosses = first != last;
        std::array<Float4, 3> corners{};
        if ((crosses[0] | crosses[1] | crosses[2]) != 0) {
            corners = clipper.corners(item.id());
        }
        add_slices<0>(box, corners, grid, first[0], last[0], bins);
        add_slices<1>(box, corners, grid, first[1], last[1], bins);
        add_slices<2>(box, corners, grid, first[2], last[2], bins);
    }
    return bins;
}

}  // namespace

SpatialSplit find_spatial_split(const Range& range, const Clipper& clipper, const CostModel& model,
                                int bin_count) {
    const BinGrid grid(range.extents.bounds, bin_count);
    const Bins bins = reduce_chunks(range.items.size(), [&](std::size_t begin, std::size_t end) {
        return bin_pieces(range.items.subspan(begin, end - begin), grid, clipper);
    });
    const Split split = bins.cheapest_split(model, static_cast<int>(range.room.size()));
    return {split, grid, bins.sides_of(split)};
}

std::array<Range, 2> apply(const SpatialSplit& spatial, const Range& range, const Clipper& clipper,
                           const CostModel& model) {
    const int axis = spatial.split.axis;
    const int position = spatial.split.position;
    const float plane = spatial.grid.plane(axis, position);
    // What is lost by giving a whole reference to one side ("reference unsplitting", section 4.4).
    const auto loss_if_whole = [&](const Box& box, int side) {
        const SplitSide& gains = spatial.sides[side];
        const float growth = merge(gains.box, box).area() - gains.box.area();
        return growth * static_cast<float>(gains.count) -
               (spatial.sides[1 - side].box.area() + model.leaf_price);
    };
    return partition(range, [&](const Reference& item, auto& sorter) {
        const BinSpan span(spatial.grid, item.box());
        const bool above = span.first[axis] >= position;
        if (above == (span.last[axis] >= position)) {
            sorter.put(item, above);
            return;
        }
        const std::array losses{loss_if_whole(item.box(), 0), loss_if_whole(item.box(), 1)};
        if (std::min(losses[0], losses[1]) < 0) {
            sorter.put(item, losses[1] < losses[0]);
            return;
        }
        const std::array<Box, 2> pieces = clipper.cut(item, axis, plane);
        for (const int side : {0, 1}) {
            if (!pieces[side].empty()) {
                sorter.put(Reference(pieces[side], item.id()), side == 1);
            }
        }
    });
}

}  // namespace raykiln::accel::build
