#include "integrator/path_tracer.h"

#include <algorithm>
#include <cassert>

#include "guiding/lessons.h"

namespace raykiln {
namespace {

/// Without a branch, which would often be mispredicted.
void drop_blocked(ContributionQueue& light, const Column<std::uint8_t>& blocked) {
    std::size_t kept = 0;
    for (std::size_t i = 0, count = light.size; i < count; ++i) {
        light.items[kept] = light.items[i];
        kept += 1 - blocked[i];
    }
    light.size = kept;
}

}  // namespace

PathTracer::PathTracer(const RenderContext& context, const Gathering& gathering,
                       std::span<SampleValue> values, const Guiding& guiding)
    : context_(context), values_(values), caster_(context), shadows_(context) {
    lights_.gathering = gathering;
    lights_.guiding = guiding;
    if (context.media.any_scatter()) {
        beams_ = std::make_unique<BeamQueue>();
    }
    if (context.caustics && context.caustics->any_calm) {
        refracted_ = std::make_unique<RefractedLight>(context, shadows_);
    }
    if (context.settings.shadow_catcher) {
        catcher_ = std::make_unique<ShadowCatcher>(context, values.size());
        lights_.catcher = &catcher_->queues();
    }
}

void PathTracer::find_hits(std::size_t first, RayKind kind) {
    assert(first < paths_.size && paths_.size + max_lanes <= queue_capacity);
    assert(lights_.emission.size == 0 && lights_.unlit_emission.size == 0);
    statistics_.path_rays += paths_.size - first;
    caster_.find_hits(paths_, first, kind, lights_.unlit_emission, beams_.get());
    add_light(lights_.unlit_emission);
}

std::span<const Contribution> PathTracer::shade(std::size_t first, RayKind kind) {
    if (beams_ && beams_->points.size > 0) {
        context_.kernels.place_beam_points(context_, *beams_);
        shade_queue(beams_->points, 0, false);
    }
    return shade_queue(paths_, first, kind == RayKind::camera);
}

void PathTracer::trace(const SampleQueue& samples) {
    context_.kernels.start_paths(context_, samples, paths_);
    for (RayKind kind = RayKind::camera; paths_.size > 0; kind = RayKind::scattered) {
        find_hits(0, kind);
        shade(0, kind);
    }
}

std::span<const Contribution> PathTracer::shade_queue(PathQueue& paths, std::size_t first, bool coherent) {
    if (refracted_) {
        refracted_->keep_vertices(paths, first);
    }
    context_.kernels.shade_paths(context_, paths, first, lights_);
    const std::span unlit(lights_.unlit_emission.items.data(), lights_.unlit_emission.size);
    add_light(lights_.emission);
    add_light(lights_.unlit_emission);
    add_background();
    statistics_.shadow_rays += catcher_ ? catcher_->cast() : 0;
    const auto on_account_of = [recorder = lights_.guiding.recorder](GuidedChoice choice, const auto& add) {
        recorder != nullptr ? recorder->credit_to(choice, add) : add();
    };
    on_account_of(guided_distant_light, [&] {
        cast_shadows(lights_.to_distant, Reach::distant, coherent && context_.distant_lights.are_narrow);
    });
    on_account_of(guided_local_light, [&] {
        add_photons();
        cast_shadows(lights_.to_local, Reach::local, coherent && context_.local_lights.are_narrow);
    });
    if (LessonRecorder* recorder = lights_.guiding.recorder) {
        recorder->end_bounce();
    }
    return unlit;
}

void PathTracer::cast_shadows(ShadowQueue& queue, Reach reach, bool coherent) {
    statistics_.shadow_rays += queue.light.size;
    shadows_.cast(queue, reach, coherent, refracted_ ? &refracted_->shadows() : nullptr);
    drop_blocked(queue.light, queue.blocked);
    add_light(queue.light);
    if (refracted_) {
        statistics_.shadow_rays += refracted_->collect(queue, reach, lights_.emission);
        add_light(lights_.emission);
    }
}

/// A photon counts only if no wall stands between it and the point that gathers it.
void PathTracer::add_photons() {
    GatherQueue& queue = lights_.to_photons;
    const std::span rays(queue.rays.data(), queue.light.size);
    if (!rays.empty()) {
        statistics_.shadow_rays += rays.size();
        set_masks(rays, shadow_ray_mask);
        context_.geometry.bvh().occluded(rays, {queue.blocked.data(), rays.size()}, {.isa = context_.isa});
        drop_blocked(queue.light, queue.blocked);
        add_light(queue.light);
    }
}

/// A path that sees the background has been covered by as much as glass and media have dimmed it.
void PathTracer::add_background() {
    for (const auto& [tint, slot] : std::span(lights_.background.items.data(), lights_.background.size)) {
        values_[slot][3] = 1 - (tint.x + tint.y + tint.z) / 3;
    }
    lights_.background.size = 0;
}

std::span<const SampleValue> PathTracer::finish(const V2i& pixel, std::size_t first_slot, std::size_t count) {
    const std::span<SampleValue> values = values_.subspan(first_slot, count);
    if (catcher_) {
        catcher_->apply(pixel, first_slot, values);
    }
    if (const std::optional<Rgb>& background = context_.settings.background) {
        for (SampleValue& value : values) {
            const Rgb shown = *background * (1 - value[3]);
            value = {value[0] + shown.x, value[1] + shown.y, value[2] + shown.z, value[3]};
        }
    }
    return values;
}

void PathTracer::add_light(ContributionQueue& queue) {
    for (const Contribution& item : std::span(queue.items.data(), queue.size)) {
        SampleValue& value = values_[item.slot];
        value = {value[0] + item.radiance.x, value[1] + item.radiance.y, value[2] + item.radiance.z,
                 value[3]};
    }
    queue.size = 0;
}

}  // namespace raykiln
