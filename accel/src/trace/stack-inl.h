// Traversal stacks. Nothing here branches on its data: a whole vector is written, and the top moves by a
// count.

#if defined(RAYKILN_TRACE_STACK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_TRACE_STACK_INL_H
#undef RAYKILN_TRACE_STACK_INL_H
#else
#define RAYKILN_TRACE_STACK_INL_H
#endif

#include <algorithm>
#include <memory>

#include "trace/query.h"
#include "trace/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::accel::HWY_NAMESPACE {

/// As many lanes as a node has children, if the target has them.
using NodeLanes = hn::CappedTag<float, node_width>;
inline constexpr std::size_t node_parts = node_width / lanes<NodeLanes>;

/// One value for each child. Distances are never negative where it matters, so their bits order like
/// integers, whose minimum and maximum are quicker than those of floats.
using ChildInts = std::array<hn::Vec<Ints<NodeLanes>>, node_parts>;

/// A child is met if `entry < exit`.
struct ChildSpans {
    ChildInts entry;
    ChildInts exit;
};

/// A slab distance is off by at most five roundings of itself, beside what the boxes' padding covers, so an
/// entry may seem up to ten units in the last place later than its exit (compare Ize 2013, "Robust BVH ray
/// traversal").
inline constexpr std::int32_t exit_slack_ulps = 16;

/// As bits, the first entry distance that is of no use to a ray that ends at `t_cull`.
HWY_INLINE std::int32_t entry_limit(float t_cull) {
    return std::bit_cast<std::int32_t>(t_cull) + exit_slack_ulps;
}

template <class V>
HWY_INLINE V latest_entry(V x, V y, V z, V t_min) {
    return hn::Max(hn::Max(x, y), hn::Max(z, t_min));
}

template <class V>
HWY_INLINE V earliest_exit(V x, V y, V z, V t_cull) {
    return hn::Min(hn::Min(x, y), hn::Min(z, t_cull)) + hn::Set(hn::DFromV<V>(), exit_slack_ulps);
}

inline constexpr std::uint32_t row_bytes = sizeof(Node::bounds[0]);

/// What the signs of a direction decide.
struct Octant {
    /// The byte offsets in a node of the rows that are met first.
    std::array<std::uint32_t, 3> near_rows;
    /// Four times the octant's number.
    std::int32_t order_shift;
};

HWY_INLINE Octant octant_of(const Vec3& direction) {
    const auto falls = [&](std::size_t k) { return std::bit_cast<std::uint32_t>(direction[k]) >> 31; };
    return {{falls(0) * row_bytes, (2 + falls(1)) * row_bytes, (4 + falls(2)) * row_bytes},
            static_cast<std::int32_t>(4 * falls(0) + 8 * falls(1) + 16 * falls(2))};
}

/// One end of a span: the plane at `x` on an axis is reached at `x * inverse + bias`.
struct SpanEnd {
    const Vec3& inverse;
    const Vec3& bias;
    float limit;
};

/// `near_rows` are the byte offsets in the node of the rows that are met first.
HWY_INLINE ChildSpans child_spans(const Node& node, const std::array<std::uint32_t, 3>& near_rows,
                                  const SpanEnd& entry, const SpanEnd& exit) {
    const NodeLanes d;
    ChildSpans spans;
    for (std::size_t part = 0; part < node_parts; ++part) {
        const auto reach = [&](const SpanEnd& end, std::size_t k, std::uint32_t flip) {
            const auto* row =
                reinterpret_cast<const float*>(reinterpret_cast<const char*>(&node) + (near_rows[k] ^ flip));
            return as_ints(hn::MulAdd(hn::Load(d, row + part * lanes<NodeLanes>), hn::Set(d, end.inverse[k]),
                                      hn::Set(d, end.bias[k])));
        };
        spans.entry[part] = latest_entry(reach(entry, 0, 0), reach(entry, 1, 0), reach(entry, 2, 0),
                                         as_ints(hn::Set(d, entry.limit)));
        spans.exit[part] = earliest_exit(reach(exit, 0, row_bytes), reach(exit, 1, row_bytes),
                                         reach(exit, 2, row_bytes), as_ints(hn::Set(d, exit.limit)));
    }
    return spans;
}

/// A bit for each child that is met.
HWY_INLINE unsigned children_met(const ChildSpans& spans) {
    unsigned met = 0;
    for (std::size_t part = 0; part < node_parts; ++part) {
        met |= bits_of(Ints<NodeLanes>(), spans.entry[part] < spans.exit[part]) << part * lanes<NodeLanes>;
    }
    return met;
}

/// Rules out the children that have no bit in `kept`.
HWY_INLINE void keep_only(ChildSpans& spans, unsigned kept) {
    constexpr std::size_t width = lanes<NodeLanes>;
    for (std::size_t part = 0; part < node_parts; ++part) {
        const auto mask = mask_of(Ints<NodeLanes>(), (kept >> part * width) % (1U << width));
        spans.exit[part] = hn::IfThenElseZero(mask, spans.exit[part]);
    }
}

/// How many entries from the top `drop_beyond` looks at.
inline constexpr std::size_t cull_window = 8;

/// Memory for equal stacks. Each entry is a reference and, a fixed step further on, its entry distance.
class Stacks {
public:
    Stacks(std::size_t count, std::size_t entries)
        // An odd number of cache lines spreads the stacks' bottoms over all cache sets.
        : stride_(((cull_window + entries + node_width) / line | 1) * line + 2 * line),
          distance_step_(count * stride_) {
        if (2 * distance_step_ > local_.size()) {
            heap_ =
                std::make_unique_for_overwrite<std::uint32_t[]>(2 * distance_step_);  // NOLINT(*-c-arrays)
        }
        memory_ = heap_ ? heap_.get() : local_.data();
        for (std::size_t i = 0; i < count; ++i) {
            std::fill_n(memory_ + i * stride_, cull_window, make_ref(0, Kind::finished));
            std::fill_n(memory_ + i * stride_ + distance_step_, cull_window, 0);
        }
    }
    Stacks(const Stacks&) = delete;
    Stacks& operator=(const Stacks&) = delete;

    /// The top of an empty stack: one past the markers that mean "finished".
    [[nodiscard]] std::uint32_t* bottom(std::size_t i) const { return memory_ + i * stride_ + cull_window; }
    [[nodiscard]] std::size_t distance_step() const { return distance_step_; }

private:
    static constexpr std::size_t line = 16;

    std::size_t stride_;
    std::size_t distance_step_;
    std::uint32_t* memory_;
    /// Spares a single ray the allocation.
    alignas(64) std::array<std::uint32_t, 512> local_;
    std::unique_ptr<std::uint32_t[]> heap_;  // NOLINT(*-c-arrays): the one way to get memory uninitialised.
};

#if HWY_MAX_BYTES >= 32

HWY_INLINE hn::Vec<Eight> load_eight(const std::uint32_t* values) {
    return hn::LoadU(Eight(), reinterpret_cast<const std::int32_t*>(values));
}

HWY_INLINE void store_eight(hn::Vec<Eight> v, std::uint32_t* values) {
    hn::StoreU(v, Eight(), reinterpret_cast<std::int32_t*>(values));
}

HWY_INLINE std::size_t count_true(hn::Mask<Eight> mask) { return hwy::PopCount(bits_of(Eight(), mask)); }

/// Pushes `values[i]` for each child that is met, in any order and without distances. Returns the new top.
HWY_INLINE std::uint32_t* push_unordered(std::uint32_t* top, const std::uint32_t* values,
                                         const ChildSpans& spans) {
    const auto met = spans.entry[0] < spans.exit[0];
    store_eight(compress(load_eight(values), met), top);
    return top + count_true(met);
}

/// Pushes from far to near, with distances. `order_shift` is four times the ray's octant.
HWY_INLINE std::uint32_t* push_ordered(std::uint32_t* top, std::size_t distance_step,
                                       const std::uint32_t* values, const ChildSpans& spans, const Node& node,
                                       std::int32_t order_shift) {
    const hn::RebindToUnsigned<Eight> words;
    const auto order =
        hn::BitCast(Eight(), hn::Load(words, node.order.data()) >> hn::Set(words, order_shift));
    const auto entry = permute(spans.entry[0], order);
    const auto met = entry < permute(spans.exit[0], order);
    store_eight(compress(permute(load_eight(values), order), met), top);
    store_eight(compress(entry, met), top + distance_step);
    return top + count_true(met);
}

/// Removes the entries near the top that begin at or after `limit`. Deeper ones cost a step, and no more.
HWY_INLINE std::uint32_t* drop_beyond(std::uint32_t* top, std::size_t distance_step, std::int32_t limit) {
    std::uint32_t* window = top - cull_window;
    const auto distances = load_eight(window + distance_step);
    const auto kept = distances < hn::Set(Eight(), limit);
    store_eight(compress(load_eight(window), kept), window);
    store_eight(compress(distances, kept), window + distance_step);
    return window + count_true(kept);
}

#else

// Four lanes cannot permute eight children, so these move one at a time.

HWY_INLINE std::uint32_t* push_unordered(std::uint32_t* top, const std::uint32_t* values,
                                         const ChildSpans& spans) {
    const unsigned met = children_met(spans);
    for (std::size_t child = 0; child < node_width; ++child) {
        *top = values[child];
        top += met >> child & 1;
    }
    return top;
}

HWY_INLINE std::uint32_t* push_ordered(std::uint32_t* top, std::size_t distance_step,
                                       const std::uint32_t* values, const ChildSpans& spans, const Node& node,
                                       std::int32_t order_shift) {
    const unsigned met = children_met(spans);
    std::array<std::int32_t, node_width> entry;
    hn::StoreU(spans.entry[0], Ints<NodeLanes>(), entry.data());
    hn::StoreU(spans.entry[1], Ints<NodeLanes>(), entry.data() + 4);
    for (const std::uint32_t word : node.order) {
        const std::uint32_t child = (word >> order_shift) % node_width;
        *top = values[child];
        top[distance_step] = static_cast<std::uint32_t>(entry[child]);
        top += met >> child & 1;
    }
    return top;
}

HWY_INLINE std::uint32_t* drop_beyond(std::uint32_t* top, std::size_t distance_step, std::int32_t limit) {
    std::uint32_t* kept = top - cull_window;
    for (const std::uint32_t* entry = kept; entry != top; ++entry) {
        const std::uint32_t distance = entry[distance_step];
        *kept = *entry;
        kept[distance_step] = distance;
        kept += static_cast<std::int32_t>(distance) < limit ? 1 : 0;
    }
    return kept;
}

#endif

}  // namespace raykiln::accel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
