// The kernel for a few dozen triangles, where it is quicker to test them all, one ray to a lane, than to walk
// their tree.

#if defined(RAYKILN_TRACE_TINY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_TRACE_TINY_INL_H
#undef RAYKILN_TRACE_TINY_INL_H
#else
#define RAYKILN_TRACE_TINY_INL_H
#endif

#include "trace/packet_hits-inl.h"
#include "trace/single-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::accel::HWY_NAMESPACE {

/// For a mesh. The wider the vectors, the more triangles can be tested in the time of a walk.
inline bool is_tiny(const Query& query) {
    const Geometry& mesh = query.geometry;
    const bool resolves_hits =
        query.collects_every_face || (mesh.has_masks && query.flags_to_resolve() != LeafMasks::is_unlisted);
    constexpr std::size_t most_leaves = lanes<Wide> < 8 ? 3 : 8 + lanes<Wide> / 4;
    return mesh.tree.leaves > 0 && mesh.tree.leaves <= most_leaves && !resolves_hits;
}

/// What a vector of rays has met for certain, and the rays that floats could not decide.
struct TinyHits {
    Crossing<Wide> nearest;
    hn::Vec<Words> record;
    hn::Mask<Wide> doubtful;
};

template <Goal goal>
HWY_INLINE TinyHits test_every_triangle(const Query& query, const WorldRays<Wide>& world) {
    const Wide d;
    const Tree& tree = query.geometry.tree;
    const TreeRays<Wide> rays = aim_at_top(d, tree, world);
    const auto zero = hn::Zero(d);
    const auto none = hn::FirstN(d, 0);
    TinyHits hits{{none, none, none, world.t_max, {zero, zero, zero}, zero}, hn::Zero(Words()), none};
    Crossing<Wide>& nearest = hits.nearest;
    for (std::uint32_t record = 0; record < tree.leaves * leaf_width; ++record) {
        if (tree.faces[record] == no_id) {
            continue;
        }
        const Leaf& leaf = tree.blocks[record / leaf_width].leaf;
        PlaneTerms<Wide> planes;
        const auto set_plane = [&](std::size_t plane) {
            const auto row = [&](std::size_t k) {
                return hn::Set(d, leaf.rows[k][leaf_width * plane + record % leaf_width]);
            };
            const Vec3x<Wide> v{row(0), row(1), row(2)};
            planes.gap[plane] = plane_gap(v, row(3), rays.anchor);
            planes.rate[plane] = dot(v, rays.direction);
        };
        const TriangleRays<Wide> ranges{rays.anchor_error, rays.length, world.t_min,
                                        world.t_max,       nearest.t,   rays.t_anchor};
        set_plane(0);
        // Few shadow rays reach the planes of the walls around them.
        if (goal == Goal::any &&
            hn::AllTrue(d, cross_plane(d, planes.gap[0], planes.rate[0], ranges).out_of_range)) {
            continue;
        }
        set_plane(1);
        set_plane(2);
        set_plane(3);
        Crossing<Wide> crossing = test_triangles<goal>(d, planes, ranges);
        select_faces(
            d, query, crossing,
            [&](auto member) {
                const LeafMasks& of_leaf = query.geometry.masks.of(make_ref(record / leaf_width, Kind::leaf));
                return as_floats(hn::Set(Words(), (of_leaf.*member)[record % leaf_width]));
            },
            [&] { return world.masks; });
        auto decided = crossing.accepted;
        if constexpr (goal == Goal::nearest) {
            const auto improved = hn::And(decided, crossing.t < nearest.t);
            decided = hn::And(decided, crossing.t != nearest.t);
            nearest.t = hn::IfThenElse(improved, crossing.t, nearest.t);
            for (std::size_t i = 0; i < 3; ++i) {
                nearest.weights[i] = hn::IfThenElse(improved, crossing.weights[i], nearest.weights[i]);
            }
            hits.record =
                hn::IfThenElse(hn::RebindMask(Words(), improved), hn::Set(Words(), record), hits.record);
        }
        nearest.certain = hn::Or(nearest.certain, crossing.accepted);
        hits.doubtful = hn::Or(hits.doubtful, hn::AndNot(decided, crossing.possible));
    }
    return hits;
}

/// Overwrites a whole vector of hits.
HWY_INLINE void write_tiny_hits(const Tree& tree, const TinyHits& found, const WorldRays<Wide>& rays,
                                Hit* hits) {
    const Wide d;
    const auto met = found.nearest.certain;
    const auto record = hn::BitCast(Ints<Wide>(), found.record);
    const auto word = hn::ShiftRight<2>(record) * hn::Set(Ints<Wide>(), sizeof(Block) / sizeof(float)) +
                      (record & hn::Set(Ints<Wide>(), leaf_width - 1));
    const auto normal = [&](std::size_t k) {
        return hn::IfThenElseZero(met, hn::GatherIndex(d, tree.blocks[0].leaf.rows[k].data(), word));
    };
    const auto no_number = as_floats(hn::Set(Words(), no_id));
    const auto face = as_floats(hn::GatherIndex(Words(), tree.faces.data(), record));
    const auto [u, v] = found.nearest.uv();
    store_transposed(
        d,
        {hn::IfThenElse(met, callers_distance(found.nearest.t, rays.t_scale, rays.t_offset, rays.t_least),
                        hn::Inf(d)),
         hn::IfThenElseZero(met, u), hn::IfThenElseZero(met, v), hn::IfThenElse(met, face, no_number)},
        [&](std::size_t i) { return &hits[i].t; });
    store_transposed(d, {normal(0), normal(1), normal(2), hn::IfThenZeroElse(met, no_number)},
                     [&](std::size_t i) { return &hits[i].normal; });
}

template <Goal goal>
HWY_NOINLINE void trace_tiny(const Query& query) {
    const Wide d;
    const Tree& tree = query.geometry.tree;
    std::size_t first = 0;
    for (; first + lanes<Wide> <= query.rays.size(); first += lanes<Wide>) {
        const WorldRays<Wide> world = load_rays(d, query, first, lanes<Wide>);
        const TinyHits hits = test_every_triangle<goal>(query, world);
        unsigned doubtful = bits_of(d, hits.doubtful);
        if constexpr (goal == Goal::nearest) {
            write_tiny_hits(tree, hits, world, query.hits + first);
        } else {
            const unsigned blocked = bits_of(d, hits.nearest.certain);
            for (std::size_t i = 0; i < lanes<Wide>; ++i) {
                query.blocked[first + i] = blocked >> i & 1;
            }
            doubtful &= ~blocked;
        }
        for_each_bit(doubtful | ~world.live % (1U << lanes<Wide>),
                     [&](std::size_t i) { trace_single<goal>(query, first + i); });
    }
    for (; first < query.rays.size(); ++first) {
        trace_single<goal>(query, first);
    }
}

}  // namespace raykiln::accel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
