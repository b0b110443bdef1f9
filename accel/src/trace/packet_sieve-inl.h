// A cheap first look at a leaf for the rays of a packet. It only rules out, so its rounding shows in no
// result.

#if defined(RAYKILN_TRACE_PACKET_SIEVE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_TRACE_PACKET_SIEVE_INL_H
#undef RAYKILN_TRACE_PACKET_SIEVE_INL_H
#else
#define RAYKILN_TRACE_PACKET_SIEVE_INL_H
#endif

#include "trace/packet_rays-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::accel::HWY_NAMESPACE {

/// The edge weights of `test_triangles` are linear in a ray's Pluecker coordinates. Taken about a point p,
/// with the gaps of p, a weight is `r . (gap_n e - gap_e n) + (r x (o - p)) . (n x e)`. The twelve pairs of
/// coefficient vectors are worked out once for all rays, and rays that start at p need only the first of
/// each.
template <bool shared_origin>
class LeafSieve {
public:
    /// `longest` bounds the lengths of the directions.
    HWY_INLINE LeafSieve(const Leaf& leaf, const Bundle& bundle, float longest) {
        const Wide d;
        const Vec3& p = bundle.middle;
        const Vec3x<Wide> point{hn::Set(d, p[0]), hn::Set(d, p[1]), hn::Set(d, p[2])};
        const auto repeated = [&](std::size_t k) { return hn::LoadDup128(d, leaf.rows[k].data()); };
        const Vec3x<Wide> n{repeated(0), repeated(1), repeated(2)};
        const auto gap_n = plane_gap(n, repeated(3), point);
        alignas(64) Row gaps;
        for (std::size_t i = 0; i < gaps.size(); i += group_size) {
            const auto row = [&](std::size_t k) { return hn::Load(d, &leaf.rows[k][i]); };
            const Vec3x<Wide> e{row(0), row(1), row(2)};
            const auto gap_e = plane_gap(e, row(3), point);
            hn::Store(hn::Abs(gap_e), d, &gaps[i]);
            const Vec3x<Wide> twist = cross(n, e);
            for (std::size_t k = 0; k < 3; ++k) {
                hn::Store(hn::NegMulAdd(gap_e, n[k], gap_n * e[k]), d, &of_direction_[k][i]);
                if constexpr (!shared_origin) {
                    hn::Store(twist[k], d, &of_moment_[k][i]);
                }
            }
        }
        // The bound of `test_triangles`, with room for the longer chain of operations and for the moments.
        const Narrow four;
        const auto gap = [&](std::size_t plane) { return hn::Load(four, &gaps[leaf_width * plane]); };
        const float offsets = std::abs(p[0]) + std::abs(p[1]) + std::abs(p[2]) + 2 * bundle.spread;
        const auto magnitude = gap(0) + hn::Max(hn::Max(gap(1), gap(2)), gap(3)) + hn::Set(four, offsets);
        hn::StoreU(hn::NegMulAdd(magnitude, hn::Set(four, 24 * roundoff * longest),
                                 hn::Set(four, -error_floor * longest)),
                   four, least_weight_.data());
    }

    /// The rays that may pass through a triangle.
    [[nodiscard]] HWY_INLINE hn::Mask<Wide> passes(std::size_t triangle, const Vec3x<Wide>& direction,
                                                   const Vec3x<Wide>& moment) const {
        const Wide d;
        const auto weight = [&](std::size_t plane) {
            const std::size_t i = leaf_width * plane + triangle;
            auto sum = direction[0] * hn::Set(d, of_direction_[0][i]);
            for (std::size_t k = 1; k < 3; ++k) {
                sum = hn::MulAdd(direction[k], hn::Set(d, of_direction_[k][i]), sum);
            }
            for (std::size_t k = 0; k < (shared_origin ? 0 : 3); ++k) {
                sum = hn::MulAdd(moment[k], hn::Set(d, of_moment_[k][i]), sum);
            }
            return sum;
        };
        return least_on_one_side(Vec3x<Wide>{weight(1), weight(2), weight(3)}) >=
               hn::Set(d, least_weight_[triangle]);
    }

private:
    using Row = std::array<float, 4 * leaf_width>;

    alignas(64) std::array<Row, 3> of_direction_;
    alignas(64) std::array<Row, 3> of_moment_;
    Quad least_weight_;
};

}  // namespace raykiln::accel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
