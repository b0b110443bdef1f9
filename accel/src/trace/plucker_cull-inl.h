// A cheap first look at a leaf for the rays of a packet. It only rules out, so its rounding shows in no
// result.

#if defined(RAYKILN_TRACE_PLUCKER_CULL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_TRACE_PLUCKER_CULL_INL_H
#undef RAYKILN_TRACE_PLUCKER_CULL_INL_H
#else
#define RAYKILN_TRACE_PLUCKER_CULL_INL_H
#endif

#include <cmath>

#include "trace/packet_lanes-inl.h"
#include "trace/triangle-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::accel::HWY_NAMESPACE {

/// For each triangle of a leaf, a field with a bit for each lane of a part.
using LeafRays = std::uint64_t;
inline constexpr std::size_t leaf_rays_field = 64 / leaf_width;

HWY_INLINE LeafRays for_every_triangle(unsigned rays) { return rays * LeafRays{0x0001'0001'0001'0001}; }

/// The edge weights of `test_triangles` are linear in a ray's Pluecker coordinates. Taken about a point p,
/// with the gaps of p, a weight is `r . (gap_n e - gap_e n) + (r x (o - p)) . (n x e)`. The twelve pairs of
/// coefficient vectors are worked out once for all rays, and rays that start at p need only the first of
/// each.
class PluckerCull {
public:
    HWY_INLINE void prepare(const PacketRays& rays, RaySet chosen) {
        const Wide d;
        const auto leader = static_cast<std::size_t>(std::countr_zero(chosen));
        point_ = {rays.origin[0][leader], rays.origin[1][leader], rays.origin[2][leader]};
        const Quad extent = least_over(chosen, [&](std::size_t part) {
            const auto from_point = [&](std::size_t k) {
                return rays.origin[k].load(part) - hn::Set(d, point_[k]);
            };
            const Vec3x<Wide> offset{from_point(0), from_point(1), from_point(2)};
            moment_.store(part, cross(rays.direction.load(part), offset));
            const auto distance = hn::Abs(offset[0]) + hn::Abs(offset[1]) + hn::Abs(offset[2]);
            return Vec4<Wide>{hn::Neg(distance), hn::Neg(rays.length.load(part)), hn::Zero(d), hn::Zero(d)};
        });
        const float farthest = -extent[0];
        const float longest = -extent[1];
        shared_origin_ = farthest == 0;
        // The bound of `test_triangles`, with room for the longer chain of operations and for the moments.
        const float offsets = std::abs(point_[0]) + std::abs(point_[1]) + std::abs(point_[2]) + 2 * farthest;
        margin_per_gap_ = 24 * roundoff * longest;
        margin_ = offsets * margin_per_gap_ + error_floor * longest;
    }

    HWY_INLINE void set_leaf(const Leaf& leaf) {
        shared_origin_ ? find_coefficients<true>(leaf) : find_coefficients<false>(leaf);
    }

    /// The rays of a part that may pass through each triangle.
    [[nodiscard]] HWY_INLINE LeafRays passing(const PacketRays& rays, std::size_t part) const {
        return shared_origin_ ? passing<true>(rays, part) : passing<false>(rays, part);
    }

private:
    using Row = std::array<float, 4 * leaf_width>;

    template <bool shared_origin>
    HWY_INLINE void find_coefficients(const Leaf& leaf) {
        const Wide d;
        const Vec3x<Wide> point = spread(d, point_);
        const auto repeated = [&](std::size_t k) { return hn::LoadDup128(d, leaf.rows[k].data()); };
        const Vec3x<Wide> n{repeated(0), repeated(1), repeated(2)};
        const auto gap_n = plane_gap(n, repeated(3), point);
        auto widest_gap = hn::Zero(d);
        for (std::size_t i = 0; i < 4 * leaf_width; i += part_size) {
            const auto row = [&](std::size_t k) { return hn::Load(d, &leaf.rows[k][i]); };
            const Vec3x<Wide> e{row(0), row(1), row(2)};
            const auto gap_e = plane_gap(e, row(3), point);
            widest_gap = i == 0 ? hn::Abs(gap_e) : hn::Max(widest_gap, hn::Abs(gap_e));
            const Vec3x<Wide> twist = cross(n, e);
            HWY_UNROLL(3)
            for (std::size_t k = 0; k < 3; ++k) {
                hn::Store(hn::NegMulAdd(gap_e, n[k], gap_n * e[k]), d, &of_direction_[k][i]);
                if constexpr (!shared_origin) {
                    hn::Store(twist[k], d, &of_moment_[k][i]);
                }
            }
        }
        const auto least_weight =
            hn::NegMulSub(hn::Abs(gap_n) + widest_gap, hn::Set(d, margin_per_gap_), hn::Set(d, margin_));
        hn::Store(least_quad(d, least_weight), Narrow(), least_weight_.data());
    }

    template <bool shared_origin>
    [[nodiscard]] HWY_INLINE LeafRays passing(const PacketRays& rays, std::size_t part) const {
        const Wide d;
        const Vec3x<Wide> direction = rays.direction.load(part);
        const Vec3x<Wide> moment = moment_.load(part);
        LeafRays passed = 0;
        HWY_UNROLL(4)
        for (std::size_t triangle = 0; triangle < leaf_width; ++triangle) {
            const auto weight = [&](std::size_t plane) {
                const std::size_t i = leaf_width * plane + triangle;
                const auto at = [&](const std::array<Row, 3>& rows) {
                    return Vec3x<Wide>{hn::Set(d, rows[0][i]), hn::Set(d, rows[1][i]),
                                       hn::Set(d, rows[2][i])};
                };
                const auto sum = dot(direction, at(of_direction_));
                return shared_origin ? sum : dot_add(moment, at(of_moment_), sum);
            };
            const auto inside = least_on_one_side(Vec3x<Wide>{weight(1), weight(2), weight(3)});
            passed |= LeafRays{bits_of(d, inside >= hn::Set(d, least_weight_[triangle]))}
                      << triangle * leaf_rays_field;
        }
        return passed;
    }

    PacketVec3 moment_;
    alignas(64) std::array<Row, 3> of_direction_;
    std::array<Row, 3> of_moment_;
    Quad least_weight_;
    Vec3 point_;
    float margin_;
    float margin_per_gap_;
    bool shared_origin_;
};

}  // namespace raykiln::accel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
