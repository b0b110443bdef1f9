// The state of a ray of a stream, on its way through a tree, and how it begins and ends.

#if defined(RAYKILN_TRACE_RAY_STATE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_TRACE_RAY_STATE_INL_H
#undef RAYKILN_TRACE_RAY_STATE_INL_H
#else
#define RAYKILN_TRACE_RAY_STATE_INL_H
#endif

#include "trace/results.h"
#include "trace/single-inl.h"
#include "trace/stack-inl.h"
#include "trace/triangle-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::accel::HWY_NAMESPACE {

/// What a node step reads. Like the rest of `RayState` it is laid out in quads, which are moved whole.
struct Slabs {
    Vec3 inverse;
    float t_min;
    Vec3 bias;
    /// No box that begins later can hold a nearer hit.
    float t_cull;
    Octant octant;
};

struct alignas(64) RayState {
    Slabs slabs;
    std::uint32_t* top;
    /// Of the tree that the ray is in.
    const Block* blocks;

    Vec3 anchor;
    /// What the ray does next.
    Ref current;
    Vec3 direction;
    float t_anchor;
    float anchor_error;
    float length;
    float t_min;
    float t_max;
    Nearest nearest;

    std::uint32_t instance;
    /// How many triangles the float test has left undecided.
    std::uint32_t close_calls;
    float t_scale;
    std::size_t ray_index;
    std::uint32_t* bottom;
    /// For the way back from an instance.
    Slabs top_level_slabs;
};

/// Writes each lane's ray to `state(lane)`, ready to step into `root`.
template <class D, class State>
HWY_INLINE void store_rays(D d, const TreeRays<D>& rays, hn::Vec<D> t_min, hn::Vec<D> t_max,
                           hn::Vec<D> t_nearest, const State& state) {
    const Ints<D> ints;
    const auto if_negative = [&](std::size_t k, std::int32_t value) {
        return hn::BroadcastSignBit(as_ints(rays.direction[k])) & hn::Set(ints, value);
    };
    const auto near_row = [&](std::size_t k) {
        return as_floats(hn::Set(ints, static_cast<std::int32_t>(2 * k * row_bytes)) |
                         if_negative(k, row_bytes));
    };
    const auto order_shift = as_floats(if_negative(0, 4) | if_negative(1, 8) | if_negative(2, 16));
    const auto store = [&](const Vec3x<D>& v, hn::Vec<D> w, auto member) {
        store_transposed(d, {v[0], v[1], v[2], w}, [&](std::size_t i) { return member(state(i)); });
    };
    store(rays.inverse, t_min, [](RayState* s) { return &s->slabs.inverse; });
    store(rays.bias, t_nearest * hn::Set(d, cull_slack), [](RayState* s) { return &s->slabs.bias; });
    store({near_row(0), near_row(1), near_row(2)}, order_shift, [](RayState* s) { return &s->slabs.octant; });
    store(rays.anchor, hn::Zero(d), [](RayState* s) { return &s->anchor; });
    store(rays.direction, rays.t_anchor, [](RayState* s) { return &s->direction; });
    store({rays.anchor_error, rays.length, t_min}, t_max, [](RayState* s) { return &s->anchor_error; });
}

/// Starts `count` rays in the first of a full vector of `states`. One that can hit nothing is finished at
/// once.
template <bool instanced, class D>
HWY_INLINE void start_rays(D d, const Query& query, std::size_t first, std::size_t count,
                           RayState* const* states) {
    const Tree& tree = query.geometry.tree;
    const WorldRays<D> world = load_rays(d, query, first, count);
    store_rays(d, aim_at_top(d, tree, world), world.t_min, world.t_max, world.t_max,
               [&](std::size_t i) { return states[i]; });
    std::array<float, lanes<D>> t_scales;
    hn::StoreU(world.t_scale, d, t_scales.data());
    for (std::size_t i = 0; i < count; ++i) {
        RayState& ray = *states[i];
        ray.top = ray.bottom;
        ray.current = (world.live >> i & 1) != 0 ? tree.root : make_ref(0, Kind::finished);
        ray.nearest = {ray.t_max, 0, 0, no_id, 0};
        ray.close_calls = 0;
        ray.t_scale = t_scales[i];
        ray.ray_index = first + i;
        if constexpr (instanced) {
            ray.blocks = tree.blocks.data();
            ray.top_level_slabs = ray.slabs;
        }
    }
}

/// A ray that seems far has been cut short, and starts again in the one kernel that has precise boxes.
template <Goal goal, bool instanced>
HWY_INLINE void write_result(const Query& query, const RayState& ray) {
    if (HWY_UNLIKELY(seems_far(ray.close_calls))) {
        trace_single<goal>(query, ray.ray_index);
    } else if constexpr (goal == Goal::nearest) {
        write_hit<instanced>(query.geometry, ray.nearest, ray.t_scale, query.hits[ray.ray_index]);
    } else {
        query.blocked[ray.ray_index] = ray.nearest.record != no_id ? 1 : 0;
    }
}

}  // namespace raykiln::accel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
