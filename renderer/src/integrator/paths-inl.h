// Wide paths and rays, and how they enter and leave their queues.

#if defined(RAYKILN_RENDERER_PATHS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_PATHS_INL_H
#undef RAYKILN_RENDERER_PATHS_INL_H
#else
#define RAYKILN_RENDERER_PATHS_INL_H
#endif

#include "integrator/queues.h"
#include "sampling/sampler-inl.h"
#include "simd/memory-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

struct Segment {
    Vec3 origin;
    Vec3 direction;
    /// In lengths of the direction.
    Float reach;
};

/// The same end, from another origin in the lanes of `moved`.
RAYKILN_WIDE Segment restarted(const Segment& ray, Mask moved, const Vec3& origin) {
    return {select(moved, origin, ray.origin),
            select(moved & (ray.reach < infinity), ray.direction + (ray.origin - origin), ray.direction),
            ray.reach};
}

/// One entry of `PathQueue` in each lane, without its ray and hit.
struct Path {
    Color throughput;
    Float pdf;
    Float importance;
    UInt depth;
    Sampler sampler;
    UInt slot;
};

RAYKILN_WIDE Path load_path(const PathQueue& queue, std::size_t i) {
    return {load(queue.throughput, i),
            load(&queue.pdf[i]),
            load(&queue.importance[i]),
            load(&queue.depth[i]),
            {load(&queue.sampler_seed[i]), load(&queue.reversed_index[i])},
            load(&queue.slot[i])};
}

/// Leaves the rays' masks as they are.
RAYKILN_WIDE void store_rays(const Segment& ray, const Packer& pack, accel::Ray* to) {
    store_quad({pack(ray.origin), 0}, to, offsetof(accel::Ray, origin));
    store_quad({pack(ray.direction), pack(ray.reach)}, to, offsetof(accel::Ray, direction));
}

/// This and the other appends write a whole vector, of which they keep the active lanes.
RAYKILN_WIDE void append(PathQueue& queue, Mask active, const Path& path, const Segment& ray) {
    const Packer pack(active);
    const std::size_t i = queue.size;
    store_rays(ray, pack, &queue.rays[i]);
    store(pack(path.throughput), queue.throughput, i);
    store(pack(path.pdf), &queue.pdf[i]);
    store(pack(path.importance), &queue.importance[i]);
    store(pack(path.depth), &queue.depth[i]);
    store(pack(path.sampler.seed), &queue.sampler_seed[i]);
    store(pack(path.sampler.reversed_index), &queue.reversed_index[i]);
    store(pack(path.slot), &queue.slot[i]);
    queue.size = i + pack.count();
}

RAYKILN_WIDE void append(ContributionQueue& queue, const Packer& pack, const Color& radiance, UInt slot) {
    store_quad({pack(radiance), pack(as_float(slot))}, &queue.items[queue.size], 0);
    queue.size += pack.count();
}

RAYKILN_WIDE void append(ShadowQueue& queue, Mask active, const Color& radiance, UInt slot,
                         const Segment& ray, Float mis_weight) {
    const Packer pack(active);
    store(pack(mis_weight), &queue.mis_weight[queue.light.size]);
    store_rays(ray, pack, &queue.rays[queue.light.size]);
    append(queue.light, pack, radiance, slot);
}

/// To be called before the `active` shadow rays are appended. `at_terminator` is some of them.
RAYKILN_WIDE void append_offset_rays(ShadowQueue& queue, Mask active, Mask at_terminator,
                                     const Segment& step) {
    const Packer with_rays(active);
    const Packer pack(at_terminator);
    const Mask among_rays =
        (with_rays(select(at_terminator, Float(1), 0)) > 0) & first_lanes(with_rays.count());
    OffsetRayQueue& offsets = queue.offsets;
    store_rays(step, pack, &offsets.rays[offsets.size]);
    store(Packer(among_rays)(lane_numbers() + static_cast<std::uint32_t>(queue.light.size)),
          &offsets.shadow_ray[offsets.size]);
    offsets.size += pack.count();
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
