// One ray at a time. With nothing else to do while it waits, this kernel does branch on its data, so that the
// processor runs ahead on a guess.

#if defined(RAYKILN_TRACE_SINGLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_TRACE_SINGLE_INL_H
#undef RAYKILN_TRACE_SINGLE_INL_H
#else
#define RAYKILN_TRACE_SINGLE_INL_H
#endif

#include "trace/placed_ray-inl.h"
#include "trace/precise_boxes.h"
#include "trace/results.h"
#include "trace/stack-inl.h"
#include "trace/triangle-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::accel::HWY_NAMESPACE {

template <Goal goal>
class SingleRay {
public:
    HWY_INLINE SingleRay(const Query& query, std::size_t index)
        : stacks_(1, query.geometry.stack_size), query_(query), index_(index) {}

    HWY_INLINE void trace() {
        const Geometry& top = query_.geometry;
        const WorldRays<Narrow> world = load_one_ray(Narrow(), query_, index_);
        t_min_ = hn::GetLane(world.t_min);
        t_max_ = hn::GetLane(world.t_max);
        t_scale_ = hn::GetLane(world.t_scale);
        nearest_ = {t_max_, 0, 0, no_id, 0};
        if (world.live != 0) {
            const TreeRays<Narrow> ray = aim_at_top(Narrow(), top.tree, world);
            std::uint32_t* bottom = stacks_.bottom(0);
            top.instanced ? walk<true>(top.tree, ray, bottom) : walk<false>(top.tree, ray, bottom);
        }
        if constexpr (goal == Goal::any) {
            query_.blocked[index_] = is_done() ? 1 : 0;
        } else if (top.instanced) {
            write_hit<true>(top, nearest_, t_scale_, query_.hits[index_]);
        } else {
            write_hit<false>(top, nearest_, t_scale_, query_.hits[index_]);
        }
    }

private:
    /// The ray's way through one tree.
    struct Walk {
        const Block* blocks;
        Vec3 inverse;
        Vec3 bias;
        Octant octant;
        float t_cull;
        std::uint32_t* top;
        std::size_t distance_step;
    };

    static HWY_INLINE Vec3 first_lanes(const Vec3x<Narrow>& v) {
        return {hn::GetLane(v[0]), hn::GetLane(v[1]), hn::GetLane(v[2])};
    }

    [[nodiscard]] HWY_INLINE bool is_done() const { return goal == Goal::any && nearest_.record != no_id; }

    /// Uses the stack from `bottom` on, which has the marker `finished` below it.
    template <bool over_instances>
    HWY_INLINE void walk(const Tree& tree, const TreeRays<Narrow>& ray, std::uint32_t* bottom) {
        Walk way{tree.blocks.data(),      first_lanes(ray.inverse),
                 first_lanes(ray.bias),   octant_of(first_lanes(ray.direction)),
                 nearest_.t * cull_slack, bottom,
                 stacks_.distance_step()};
        for (Ref current = tree.root; !is_done(); current = pop(way)) {
            while (kind_of(current) == Kind::node) {
                current = step_node<over_instances>(way, current);
            }
            if (kind_of(current) == Kind::finished) {
                return;
            }
            if constexpr (over_instances) {
                walk_instance(static_cast<std::uint32_t>(block_of(current)), way.top);
            } else if (!test_leaf(tree, current, ray)) {
                continue;
            }
            way.t_cull = nearest_.t * cull_slack;
        }
    }

    /// Skips what begins beyond the nearest hit.
    static HWY_INLINE Ref pop(Walk& way) {
        do {
            --way.top;
        } while (goal == Goal::nearest &&
                 static_cast<std::int32_t>(way.top[way.distance_step]) >= entry_limit(way.t_cull));
        return *way.top;
    }

    /// Returns what comes next.
    template <bool over_instances>
    HWY_INLINE Ref step_node(Walk& way, Ref ref) const {
        const Node& node = *reinterpret_cast<const Node*>(address_of(way.blocks, ref));
        const unsigned on_line =
            HWY_UNLIKELY(seems_far(close_calls_)) ? children_on_line(node, over_instances) : ~0U;
        ChildSpans spans = child_spans(node, way.octant.near_rows, {way.inverse, way.bias, t_min_},
                                       {way.inverse, way.bias, way.t_cull});
        const unsigned met = children_met(spans) & on_line;
        if (met == 0) {
            return pop(way);
        }
        Ref next = node.children[std::bit_width(met) - 1];
        if (goal == Goal::any || (met & (met - 1)) != 0) {
            keep_only(spans, on_line);
            if constexpr (goal == Goal::nearest) {
                way.top = push_ordered(way.top, way.distance_step, node.children.data(), spans, node,
                                       way.octant.order_shift);
                next = *--way.top;
            } else {
                way.top = push_unordered(way.top, node.children.data(), spans) - 1;
            }
            prefetch(address_of(way.blocks, next), sizeof(Block));
            // The second child is likely to be needed too, and can be on its way meanwhile.
            prefetch(address_of(way.blocks, way.top[-1]), sizeof(Block));
            return next;
        }
        prefetch(address_of(way.blocks, next), sizeof(Block));
        return next;
    }

    HWY_NOINLINE unsigned children_on_line(const Node& node, bool over_instances) const {
        const Geometry& top = query_.geometry;
        const Ray& ray = query_.rays[index_];
        const bool in_instance = top.instanced && !over_instances;
        return (in_instance ? PreciseLine(ray, top.instance(instance_)) : PreciseLine(ray, top.tree))
            .children_met(node);
    }

    HWY_NOINLINE HWY_FLATTEN void walk_instance(std::uint32_t number, std::uint32_t* top) {
        const Ray& ray = query_.rays[index_];
        const PlacedMesh& placed = query_.geometry.instance(number);
        if ((placed.mask & ray.mask) == 0) {
            return;
        }
        const Narrow d;
        instance_ = number;
        top[0] = make_ref(0, Kind::finished);
        top[stacks_.distance_step()] = 0;
        const auto in_every_lane = [&](std::size_t) { return &ray; };
        walk<false>(placed.mesh->tree, aim_at_instance(d, in_every_lane, hn::Set(d, t_scale_), placed),
                    top + 1);
    }

    /// Returns false if the leaf has changed nothing.
    HWY_INLINE bool test_leaf(const Tree& tree, Ref ref, const TreeRays<Narrow>& ray) {
        const Narrow d;
        const Leaf& leaf = tree.blocks[block_of(ref)].leaf;
        const auto element = [&](std::size_t k, std::size_t plane) {
            return hn::Load(d, &leaf.rows[k][leaf_width * plane]);
        };
        const Crossing<Narrow> crossing =
            test_triangles<goal>(d, plane_terms<Narrow>(element, ray.anchor, ray.direction),
                                 {ray.anchor_error, ray.length, hn::Set(d, t_min_), hn::Set(d, t_max_),
                                  hn::Set(d, nearest_.t), ray.t_anchor});
        const unsigned possible = bits_of(d, crossing.possible);
        if (possible == 0) {
            return false;
        }
        const bool unmasked = kind_of(ref) == Kind::leaf && !query_.collects_every_face;
        if (goal == Goal::any && unmasked && !hn::AllFalse(d, crossing.certain)) {
            nearest_.record = 0;
            return true;
        }
        const auto first_record = static_cast<std::uint32_t>(block_of(ref) * leaf_width);
        __builtin_prefetch(&tree.faces[first_record]);
        const CrossingLanes<Narrow> spilled(crossing);
        for_each_bit(possible, [&](std::size_t lane) {
            const auto record = static_cast<std::uint32_t>(first_record + lane);
            const Nearest hit = spilled.hit(lane, record, instance_);
            if (spilled.is_certain(lane) && unmasked && hit.t < nearest_.t) {
                nearest_ = hit;
            } else if (!is_done()) {
                close_calls_ += spilled.is_certain(lane) ? 0 : 1;
                resolve_candidate(query_, spilled.candidate(lane, index_, t_scale_, record, instance_),
                                  nearest_);
            }
        });
        return true;
    }

    Stacks stacks_;
    const Query& query_;
    std::size_t index_;
    float t_min_;
    float t_max_;
    float t_scale_;
    Nearest nearest_;
    std::uint32_t instance_ = 0;
    std::size_t close_calls_ = 0;
};

template <Goal goal>
HWY_NOINLINE HWY_FLATTEN void trace_single(const Query& query, std::size_t ray_index) {
    SingleRay<goal>(query, ray_index).trace();
}

}  // namespace raykiln::accel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
