// The rays of a packet, one to a lane, and the bounds that stand for all of them.

#if defined(RAYKILN_TRACE_PACKET_RAYS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_TRACE_PACKET_RAYS_INL_H
#undef RAYKILN_TRACE_PACKET_RAYS_INL_H
#else
#define RAYKILN_TRACE_PACKET_RAYS_INL_H
#endif

#include "trace/stack-inl.h"
#include "trace/triangle-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::accel::HWY_NAMESPACE {

inline constexpr std::size_t packet_size = 64;

/// A packet is worked on in groups of one vector.
inline constexpr std::size_t group_size = lanes<Wide>;
inline constexpr std::size_t packet_groups = packet_size / group_size;

/// A bit for each ray of a packet.
using RaySet = std::uint64_t;

HWY_INLINE unsigned group_bits(RaySet rays, std::size_t group) {
    return static_cast<unsigned>(rays >> group * group_size) % (1U << group_size);
}

HWY_INLINE hn::Mask<Wide> group_mask(RaySet rays, std::size_t group) {
    return mask_of(Wide(), group_bits(rays, group));
}

/// Collects the mask that `test(group)` gives for each group.
template <class Test>
HWY_INLINE RaySet rays_where(const Test& test) {
    RaySet rays = 0;
    HWY_UNROLL(4)
    for (std::size_t group = 0; group < packet_groups; ++group) {
        rays |= RaySet{bits_of(Wide(), test(group))} << group * group_size;
    }
    return rays;
}

/// The least and the greatest of `value(group)` over some rays.
template <class Value>
HWY_INLINE std::array<float, 2> range_over(RaySet rays, const Value& value) {
    const Wide d;
    auto least = hn::Inf(d);
    auto greatest = hn::Neg(least);
    HWY_UNROLL(4)
    for (std::size_t group = 0; group < packet_groups; ++group) {
        const auto chosen = group_mask(rays, group);
        const auto v = value(group);
        least = hn::IfThenElse(chosen, hn::Min(least, v), least);
        greatest = hn::IfThenElse(chosen, hn::Max(greatest, v), greatest);
    }
    return {hn::GetLane(hn::MinOfLanes(d, least)), hn::GetLane(hn::MaxOfLanes(d, greatest))};
}

/// A packet in the space of one tree.
using PacketRays = std::array<TreeRays<Wide>, packet_groups>;

/// Rays of one octant, bounded by intervals (Boulos, Wald and Shirley 2006, "Geometric and arithmetic culling
/// methods for entire ray packets").
class Bundle {
public:
    /// Takes those of `among` that share an octant with the first of them.
    HWY_INLINE Bundle(const PacketRays& packet, RaySet among) : rays(among) {
        const auto leader = static_cast<unsigned>(std::countr_zero(among));
        std::array<bool, 3> negative{};
        for (std::size_t k = 0; k < 3; ++k) {
            const RaySet falling =
                rays_where([&](std::size_t g) { return packet[g].inverse[k] < hn::Zero(Wide()); });
            negative[k] = (falling >> leader & 1) != 0;
            rays &= negative[k] ? falling : ~falling;
            near_rows[k] = 2 * k + (negative[k] ? 1 : 0);
            order_shift |= (negative[k] ? 4 : 0) << k;
        }
        for (std::size_t k = 0; k < 3; ++k) {
            const auto origin = [&](std::size_t g) { return packet[g].origin[k]; };
            const float shared = hn::ExtractLane(origin(leader / group_size), leader % group_size);
            const RaySet elsewhere =
                rays_where([&](std::size_t g) { return origin(g) != hn::Set(Wide(), shared); });
            const auto origins =
                (elsewhere & rays) == 0 ? std::array{shared, shared} : range_over(rays, origin);
            const auto inverses = range_over(rays, [&](std::size_t g) { return packet[g].inverse[k]; });
            const std::size_t flip = negative[k] ? 1 : 0;
            entry_origin_[k] = origins[1 ^ flip];
            exit_origin_[k] = origins[flip];
            entry_inverse_[k] = inverses[flip];
            exit_inverse_[k] = inverses[1 ^ flip];
            middle[k] = origins[0] + (origins[1] - origins[0]) / 2;
            spread += origins[1] - origins[0];
        }
    }

    /// The earliest entry and the latest exit of any ray, for each child of a node.
    [[nodiscard]] HWY_INLINE ChildSpans spans(const Node& node, float t_cull) const {
        const NodeLanes d;
        ChildSpans spans;
        for (std::size_t part = 0; part < node_parts; ++part) {
            const auto reach = [&](std::size_t row, float origin, float inverse) {
                return as_ints(
                    (hn::Load(d, &node.bounds[row][part * lanes<NodeLanes>]) - hn::Set(d, origin)) *
                    hn::Set(d, inverse));
            };
            const auto entry = [&](std::size_t k) {
                return reach(near_rows[k], entry_origin_[k], entry_inverse_[k]);
            };
            const auto exit = [&](std::size_t k) {
                return reach(near_rows[k] ^ 1, exit_origin_[k], exit_inverse_[k]);
            };
            spans.entry[part] = latest_entry(entry(0), entry(1), entry(2), as_ints(hn::Zero(d)));
            spans.exit[part] = earliest_exit(exit(0), exit(1), exit(2), as_ints(hn::Set(d, t_cull)));
        }
        return spans;
    }

    RaySet rays;
    std::array<std::size_t, 3> near_rows{};
    std::int32_t order_shift = 0;
    /// No origin is farther than `spread` from `middle`.
    Vec3 middle{};
    float spread = 0;

private:
    Vec3 entry_origin_;
    Vec3 entry_inverse_;
    Vec3 exit_origin_;
    Vec3 exit_inverse_;
};

}  // namespace raykiln::accel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
