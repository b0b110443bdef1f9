// The steps of a ray stream. Each deals with the `current` reference of its rays and leaves what follows on
// their stacks. Only the rare call of `resolve_candidate` branches on the data.

#if defined(RAYKILN_TRACE_STEPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_TRACE_STEPS_INL_H
#undef RAYKILN_TRACE_STEPS_INL_H
#else
#define RAYKILN_TRACE_STEPS_INL_H
#endif

#include "trace/ray_state-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::accel::HWY_NAMESPACE {

template <Goal goal, bool instanced>
class Steps {
public:
    Steps(const Query& query, const Stacks& stacks)
        : query_(query), blocks_(query.geometry.tree.blocks.data()), distance_step_(stacks.distance_step()) {}

    HWY_INLINE const char* address(const RayState& ray, Ref ref) const {
        return address_of(instanced ? ray.blocks : blocks_, ref);
    }

    HWY_INLINE std::uint32_t* node(const RayState& ray) const {
        const auto& node = *reinterpret_cast<const Node*>(address(ray, ray.current));
        const Slabs& slabs = ray.slabs;
        const ChildSpans spans =
            child_spans(node, slabs.octant.near_rows, {slabs.inverse, slabs.bias, slabs.t_min},
                        {slabs.inverse, slabs.bias, slabs.t_cull});
        if constexpr (goal == Goal::nearest) {
            return push_ordered(ray.top, distance_step_, node.children.data(), spans, node,
                                slabs.octant.order_shift);
        } else {
            return push_unordered(ray.top, node.children.data(), spans);
        }
    }

    /// Tests one ray for each quad of `D` against the four triangles of its leaf. Only the first `count` rays
    /// are real, and the others repeat one of them. `after_leaf` must follow for each. With
    /// `resolves_all`, every candidate takes the scalar path.
    template <Kind kind, bool resolves_all, class D>
    HWY_INLINE void leaves(D d, RayState* const* rays, std::size_t count) const {
        const auto terms = load_quads(d, [&](std::size_t q) { return &rays[q]->anchor_error; });
        auto nearest = load_quads(d, [&](std::size_t q) { return &rays[q]->nearest; });
        const auto t_max = hn::Broadcast<3>(terms);
        const auto t_nearest = goal == Goal::nearest ? hn::Broadcast<0>(nearest) : t_max;
        const auto t_anchor =
            instanced ? hn::Broadcast<3>(load_quads(d, [&](std::size_t q) { return &rays[q]->direction; }))
                      : hn::Zero(d);
        const Crossing<D> crossing =
            test_triangles<goal>(d, leaf_terms<kind>(d, rays),
                                 {hn::Broadcast<0>(terms), hn::Broadcast<1>(terms), hn::Broadcast<2>(terms),
                                  t_max, t_nearest, t_anchor});

        const unsigned possible = bits_of(d, crossing.possible);
        if constexpr (resolves_all) {
            resolve_lanes<D>(crossing, possible, rays, count);
        } else if constexpr (goal == Goal::any) {
            const unsigned certain = bits_of(d, crossing.certain);
            for (std::size_t q = 0; q < quads<D>; ++q) {
                rays[q]->nearest.record = (certain >> 4 * q & 15) != 0 ? 0 : no_id;
            }
            if (HWY_UNLIKELY((possible & ~certain) != 0)) {
                resolve_lanes<D>(crossing, possible & ~certain, rays, count);
            }
        } else {
            const auto t = hn::IfThenElse(crossing.certain, crossing.t, hn::Inf(d));
            const auto least = as_floats(quad_min(as_ints(t)));
            const auto improved = least < t_nearest;
            const auto winner = hn::And(t == least, improved);
            // A quad with two winners is a tie, like a hit at the very distance of the nearest.
            const unsigned winners = bits_of(d, winner);
            const unsigned ties = winners & ((winners | 0x8888) - 0x1111);
            const unsigned clear = bits_of(d, hn::And(crossing.certain, t != t_nearest));
            if (HWY_UNLIKELY(ties != 0)) {
                resolve_lanes<D>(crossing, possible, rays, count);
                return;
            }
            nearest = hn::IfThenElse(improved, winning_hits(d, crossing, winner, rays), nearest);
            store_quads(d, nearest, [&](std::size_t q) { return &rays[q]->nearest; });
            if constexpr (instanced) {
                for (std::size_t q = 0; q < quads<D>; ++q) {
                    RayState& ray = *rays[q];
                    const std::uint32_t won = (winners >> 4 * q & 15) != 0 ? no_id : 0;
                    ray.nearest.instance = (ray.instance & won) | (ray.nearest.instance & ~won);
                }
            }
            if (HWY_UNLIKELY((possible & ~clear) != 0)) {
                resolve_lanes<D>(crossing, possible & ~clear, rays, count);
            }
        }
    }

    /// Forgets what a hit has made pointless.
    HWY_INLINE std::uint32_t* after_leaf(RayState& ray) const {
        if constexpr (goal == Goal::nearest) {
            ray.slabs.t_cull = ray.nearest.t * cull_slack;
            return drop_beyond(ray.top, distance_step_, entry_limit(ray.slabs.t_cull));
        } else {
            const std::ptrdiff_t missed = static_cast<std::int32_t>(ray.nearest.record) >> 31;
            return ray.bottom + ((ray.top - ray.bottom) & missed);
        }
    }

    /// Takes four rays into their instances. Repeats are allowed, as in `leaves`.
    HWY_INLINE void enter_instances(RayState* const* rays, std::size_t count) const {
        const Narrow d;
        std::array<const PlacedMesh*, 4> entered;
        Quad t_scales;
        for (std::size_t i = 0; i < 4; ++i) {
            RayState& ray = *rays[i];
            ray.instance = static_cast<std::uint32_t>(block_of(ray.current));
            entered[i] = &blocks_[ray.instance].instance;
            t_scales[i] = ray.t_scale;
        }
        const auto callers_ray = [&](std::size_t i) { return &query_.rays[rays[i]->ray_index]; };
        const auto terms = load_transposed(d, [&](std::size_t i) { return &rays[i]->anchor_error; });
        const auto nearest = load_transposed(d, [&](std::size_t i) { return &rays[i]->nearest; });
        store_rays(d, aim_at_instance(d, callers_ray, hn::LoadU(d, t_scales.data()), entered), terms[2],
                   terms[3], nearest[0], [&](std::size_t i) { return rays[i]; });
        for (std::size_t i = 0; i < count; ++i) {
            RayState& ray = *rays[i];
            const PlacedMesh& placed = *entered[i];
            ray.blocks = placed.mesh->tree.blocks.data();
            push(ray, make_ref(0, Kind::instance_exit));
            if ((placed.mask & callers_ray(i)->mask) != 0) {
                push(ray, placed.mesh->tree.root);
            }
        }
    }

    HWY_INLINE std::uint32_t* exit_instance(RayState& ray) const {
        ray.slabs = ray.top_level_slabs;
        ray.blocks = blocks_;
        return after_leaf(ray);
    }

private:
    HWY_INLINE void push(RayState& ray, Ref ref) const {
        ray.top[distance_step_] = 0;
        *ray.top++ = ref;
    }

    /// Works on the sixteen planes of one leaf at a time, then regroups by plane.
    template <Kind kind, class D>
    HWY_INLINE PlaneTerms<D> leaf_terms(D d, RayState* const* rays) const {
        constexpr std::size_t parts = 4 / quads<D>;
        PlaneTerms<D> terms;
        HWY_UNROLL(4)
        for (std::size_t i = 0; i < 4; ++i) {
            const RayState& ray = *rays[i / parts];
            const auto& leaf =
                *reinterpret_cast<const Leaf*>(address(ray, ray.current) - 8 * static_cast<Ref>(kind));
            const auto row = [&](std::size_t k) { return hn::Load(d, &leaf.rows[k][i % parts * lanes<D>]); };
            const Vec3x<D> vectors{row(0), row(1), row(2)};
            terms.gap[i] = plane_gap(vectors, row(3), spread(d, ray.anchor));
            terms.rate[i] = dot(vectors, spread(d, ray.direction));
        }
        return {transpose_quads(d, terms.gap), transpose_quads(d, terms.rate)};
    }

    /// For each quad, the first four members of the `Nearest` of its one winning lane.
    template <class D>
    static HWY_INLINE hn::Vec<D> winning_hits(D d, const Crossing<D>& crossing, hn::Mask<D> winner,
                                              RayState* const* rays) {
        const Ints<D> ints;
        const auto leaf =
            as_ints(hn::Broadcast<3>(load_quads(d, [&](std::size_t q) { return &rays[q]->anchor; })));
        const hn::RebindToUnsigned<D> words;
        const auto first_record = hn::BitCast(ints, hn::ShiftRight<3>(hn::BitCast(words, leaf)));
        const auto record = as_floats(first_record + (hn::Iota(ints, 0) & hn::Set(ints, 3)));
        const auto [u, v] = crossing.uv();
        const auto fold = [&](hn::Vec<D> a, hn::Vec<D> b) {
            a = hn::IfThenElseZero(winner, a);
            b = hn::IfThenElseZero(winner, b);
            return hn::InterleaveLower(d, a, b) | hn::InterleaveUpper(d, a, b);
        };
        const auto halves = interleave_pairs(d, fold(crossing.t, u), fold(v, record));
        return halves[0] | halves[1];
    }

    template <class D>
    HWY_INLINE void resolve_lanes(const Crossing<D>& crossing, unsigned doubtful, RayState* const* rays,
                                  std::size_t count) const {
        const CrossingLanes<D> spilled(crossing);
        for_each_bit(doubtful & ((1U << 4 * std::min(count, quads<D>)) - 1), [&](std::size_t lane) {
            RayState& ray = *rays[lane / 4];
            if (goal == Goal::nearest || ray.nearest.record == no_id) {
                const auto record = static_cast<std::uint32_t>(block_of(ray.current) * leaf_width + lane % 4);
                resolve_candidate(
                    query_,
                    spilled.candidate(lane, ray.ray_index, ray.t_scale, record, instanced ? ray.instance : 0),
                    ray.nearest);
                ray.close_calls += spilled.is_certain(lane) ? 0 : 1;
                ray.top = seems_far(ray.close_calls) ? ray.bottom : ray.top;
            }
        });
    }

    const Query& query_;
    const Block* blocks_;
    std::size_t distance_step_;
};

}  // namespace raykiln::accel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
