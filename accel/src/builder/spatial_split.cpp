#include "builder/spatial_split.h"

#include <algorithm>

namespace raykiln::accel::builder {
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

/// For a box that reaches into at most two bins along each axis. Chopping it is nearly as tight as slicing
/// its triangle, and needs neither the corners nor a branch.
void add_halves(const Box& box, const BinSpan& span, const BinGrid& grid, Bins& bins) {
    const Int4 crosses = span.first != span.last;
    const Float4 planes = grid.planes(span.last);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
        const Int4 chop = crosses & (Int4{0, 1, 2, 3} == axis);
        Bins::Bin& first = bins[span.first[axis]];
        first.boxes[axis].extend({box.lower, chop ? planes : box.upper});
        ++first.entries[axis];
        Bins::Bin& last = bins[span.last[axis]];
        last.boxes[axis].extend({chop ? planes : box.lower, box.upper});
        ++last.exits[axis];
    }
}

Bins bin_pieces(std::span<const Reference> items, const BinGrid grid, const Clipper& clipper) {
    Bins bins(grid);
    for_each_interleaved(items, [&](const Reference& item) {
        const Box box = item.box();
        const BinSpan span(grid, box);
        const Int4 planes_crossed = span.last - span.first;
        if ((planes_crossed[0] | planes_crossed[1] | planes_crossed[2]) <= 1) {
            add_halves(box, span, grid, bins);
            return;
        }
        const std::array<Float4, 3> corners = clipper.corners(item.id());
        add_slices<0>(box, corners, grid, span.first[0], span.last[0], bins);
        add_slices<1>(box, corners, grid, span.first[1], span.last[1], bins);
        add_slices<2>(box, corners, grid, span.first[2], span.last[2], bins);
    });
    return bins;
}

}  // namespace

Bins bin_slices(const Range& range, int bin_count, const Clipper& clipper) {
    const BinGrid grid(range.extents.bounds, bin_count);
    return reduce_chunks(range.items.size(), [&](std::size_t begin, std::size_t end) {
        return bin_pieces(range.items.subspan(begin, end - begin), grid, clipper);
    });
}

std::array<Range, 2> split_space(const Range& range, const Bins& bins, const Split& split,
                                 const Clipper& clipper, const CostModel& model) {
    const BinGrid grid = bins.grid();
    const int axis = split.axis;
    const int position = split.position;
    const float plane = grid.plane(axis, position);
    const std::array<SplitSide, 2> sides = bins.sides_of(split);
    // What is lost by giving a whole reference to one side ("reference unsplitting", section 4.4).
    const auto loss_if_whole = [&](const Box& box, int side) {
        const float growth = merge(sides[side].box, box).area() - sides[side].box.area();
        return growth * static_cast<float>(sides[side].count) -
               (sides[1 - side].box.area() + model.leaf_price);
    };
    return partition(range, [&](const Reference& item, auto& sorter) {
        const BinSpan span(grid, item.box());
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

}  // namespace raykiln::accel::builder
