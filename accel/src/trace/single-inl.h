// One ray at a time.

#if defined(RAYKILN_TRACE_SINGLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_TRACE_SINGLE_INL_H
#undef RAYKILN_TRACE_SINGLE_INL_H
#else
#define RAYKILN_TRACE_SINGLE_INL_H
#endif

#include "trace/steps-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::accel::HWY_NAMESPACE {

template <Goal goal, bool instanced>
HWY_NOINLINE void trace_single(const Query& query, std::size_t ray_index) {
    const Stacks stacks(1, query.geometry.stack_size);
    const Steps<goal, instanced> steps(query, stacks);
    RayState ray;
    ray.bottom = stacks.bottom(0);
    const std::array<RayState*, 4> repeated{&ray, &ray, &ray, &ray};
    start_rays<instanced>(Narrow(), query, ray_index, 1, repeated.data());

    for (Kind kind; (kind = kind_of(ray.current)) != Kind::finished; ray.current = *--ray.top) {
        if (kind == Kind::node) {
            ray.top = steps.node(ray);
            // The second child is likely to be needed too, and can be on its way meanwhile.
            prefetch(steps.address(ray, ray.top[-1]), sizeof(Block));
            prefetch(steps.address(ray, ray.top[-2]), sizeof(Block));
        } else if (kind == Kind::leaf) {
            steps.template leaves<Kind::leaf>(Narrow(), repeated.data(), 1);
            ray.top = steps.after_leaf(ray);
        } else if (kind == Kind::guarded_leaf) {
            steps.template leaves<Kind::guarded_leaf>(Narrow(), repeated.data(), 1);
            ray.top = steps.after_leaf(ray);
        } else if constexpr (instanced) {
            if (kind == Kind::instance) {
                steps.enter_instances(repeated.data(), 1);
            } else {
                ray.top = steps.exit_instance(ray);
            }
        }
    }
    write_result<goal, instanced>(query, ray);
}

}  // namespace raykiln::accel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
