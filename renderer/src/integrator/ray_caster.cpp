#include "integrator/ray_caster.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>
#include <utility>

#include "materials/visibility.h"
#include "sampling/scramble.h"

namespace raykiln {
namespace {

/// Up to this roughness, the blur of a sheet is left out of the light that falls through it. Sampling a lamp
/// through so narrow a lobe would give little but noise.
constexpr float max_clear_roughness = 0.35F;

/// `shows_blur` says whether the ray would show the blur of a sheet that is only slightly rough.
float straight_chance(const Crossing& crossing, bool shows_blur) {
    const float roughness = crossing.roughness;
    const bool is_clear = shows_blur ? roughness * roughness < min_alpha : roughness <= max_clear_roughness;
    return is_clear ? crossing.pass_through_chance : 0;
}

/// A number in [0, 1) for a path and a face. A pixel's samples are stratified on each face.
float number_for(const PathQueue& paths, std::size_t i, const accel::Hit& hit) {
    const std::uint32_t seed =
        hash(hash(hash(paths.pixel_seed[i] + paths.depth[i]) + hit.instance) + hit.face);
    const std::uint32_t index = reverse_bits(scramble_reversed(paths.reversed_index[i], seed));
    return unit_float(reverse_bits(scramble_reversed(index, hash(seed + 1))));
}

void set_masks(std::span<accel::Ray> rays, std::uint32_t mask) {
    for (accel::Ray& ray : rays) {
        ray.mask = mask;
    }
}

}  // namespace

void RayCaster::find_hits(PathQueue& paths, std::size_t first, bool from_camera,
                          ContributionQueue& additive) {
    const std::span rays(&paths.rays[first], paths.size - first);
    const std::span hits(&paths.hits[first], rays.size());
    if (from_camera) {
        restart_before_first_surface(context_.geometry, context_.projection, rays, context_.isa);
    }
    if (context_.geometry.has_masked_faces()) {
        set_masks(rays, from_camera ? camera_ray_mask : scattered_ray_mask);
        std::fill_n(&paths.pass_through_chance[first], rays.size(), 0);
    }
    crossings_.trace(rays, hits, from_camera, [&](const RayCrossings& along) {
        return follow_path(along, paths, first + along.ray, additive);
    });
    if (context_.materials.any_sky()) {
        for (accel::Hit& hit : hits) {
            if (hit && context_.material_at(hit).shading == Shading::sky) {
                hit = {};
            }
        }
    }
}

/// A path passes each face or stops at it, by chance.
bool RayCaster::follow_path(const RayCrossings& along, PathQueue& paths, std::size_t path,
                            ContributionQueue& additive) const {
    const bool lights_were_sampled = std::isfinite(paths.pdf[path]);
    Rgb throughput = paths.throughput.at(path);
    Rgb added(0);
    bool casts_shadow = false;
    bool has_stopped = false;
    for (std::size_t i = 0; i < along.hits.size() && !has_stopped; ++i) {
        const Crossing& crossing = along.crossings[i];
        if (crossing.coverage == 0) {
            continue;
        }
        const Material& material = context_.material_at(along.hits[i]);
        if (material.alpha_mode == AlphaMode::add) {
            added += throughput * ((crossing.emission + crossing.unlit_color) * crossing.coverage);
            continue;
        }
        const float chance = straight_chance(crossing, !lights_were_sampled);
        const float number = crossing.coverage < 1 || chance > 0 ? number_for(paths, path, along.hits[i]) : 0;
        if (number >= crossing.coverage) {
            continue;
        }
        if (paths.depth[path] > 0 && !material.visibility.scattered) {
            casts_shadow = lights_were_sampled;
        } else if (number < crossing.coverage * chance) {
            throughput *= crossing.tint;
        } else {
            has_stopped = true;
            throughput *= 1 / (1 - chance);
            paths.hits[path] = along.hits[i];
            paths.pass_through_chance[path] = chance;
        }
    }
    if (!has_stopped && !along.is_complete) {
        return false;
    }
    if (casts_shadow) {
        // So low a density leaves all the weight to light sampling, which has seen the shadow.
        paths.pdf[path] = std::numeric_limits<float>::min();
    }
    paths.throughput.set(path, throughput);
    if (added != Rgb(0)) {
        assert(additive.size < additive.items.size());
        additive.items[additive.size++] = {added, paths.slot[path]};
    }
    return true;
}

/// A shadow ray is dimmed by each face. It decides how much light arrives, so where a face treats the two
/// kinds of ray differently, it makes up for what BSDF sampling does not find.
bool RayCaster::follow_shadow_ray(const RayCrossings& along, ShadowQueue& queue, std::size_t ray) {
    Rgb transmittance(1);
    Rgb bsdf_transmittance(1);
    for (std::size_t i = 0; i < along.hits.size(); ++i) {
        const Crossing& crossing = along.crossings[i];
        const Visibility& visibility = context_.material_at(along.hits[i]).visibility;
        const Rgb gaps(1 - crossing.coverage);
        const Rgb passed = gaps + crossing.tint * (crossing.coverage * straight_chance(crossing, false));
        if (visibility.shadow && passed == Rgb(0)) {
            blocked_[ray] = 1;
            return true;
        }
        transmittance *= visibility.shadow ? passed : Rgb(1);
        bsdf_transmittance *= visibility.scattered ? passed : gaps;
    }
    if (along.is_complete) {
        queue.light.items[ray].radiance *=
            bsdf_transmittance + (transmittance - bsdf_transmittance) / queue.mis_weight[ray];
    }
    return along.is_complete;
}

/// The quick query, which ends at any face. A ray that it finds on a transparent one stays undecided.
void RayCaster::find_blockers(std::span<const accel::Ray> rays, bool coherent) {
    accel::QueryOptions options{.coherent = coherent, .isa = context_.isa};
    if (context_.geometry.has_transparent_faces()) {
        std::fill_n(is_undecided_.begin(), rays.size(), 0);
        options.filter = [this](std::size_t ray, const accel::Hit& /*hit*/) {
            is_undecided_[ray] = 1;
            return true;
        };
    }
    context_.geometry.bvh().occluded(rays, {blocked_.data(), rays.size()}, options);
}

void RayCaster::trace_undecided(ShadowQueue& queue, bool ends_at_sky, bool coherent) {
    undecided_.clear();
    undecided_rays_.clear();
    for (std::size_t i = 0; i < queue.light.size; ++i) {
        if (ends_at_sky || is_undecided_[i] != 0) {
            undecided_.push_back(i);
            undecided_rays_.push_back(queue.rays[i]);
            blocked_[i] = 0;
        }
    }
    undecided_hits_.resize(undecided_.size());
    crossings_.trace(undecided_rays_, undecided_hits_, coherent, [&](const RayCrossings& along) {
        return follow_shadow_ray(along, queue, undecided_[along.ray]);
    });
    for (std::size_t i = 0; i < undecided_.size(); ++i) {
        const accel::Hit& hit = undecided_hits_[i];
        if (hit && !(ends_at_sky && context_.material_at(hit).shading == Shading::sky)) {
            blocked_[undecided_[i]] = 1;
        }
    }
}

void RayCaster::block_by_offset_rays(OffsetRayQueue& offsets) {
    const std::span rays(offsets.rays.data(), std::exchange(offsets.size, 0));
    set_masks(rays, shadow_ray_mask);
    context_.geometry.bvh().occluded(rays, {offset_blocked_.data(), rays.size()}, {.isa = context_.isa});
    for (std::size_t i = 0; i < rays.size(); ++i) {
        blocked_[offsets.shadow_ray[i]] |= offset_blocked_[i];
    }
}

void RayCaster::drop_shadowed(ShadowQueue& queue, Reach reach, bool coherent) {
    ContributionQueue& light = queue.light;
    const std::span rays(queue.rays.data(), light.size);
    if (context_.geometry.has_masked_faces()) {
        set_masks(rays, shadow_ray_mask);
    }
    // Only the nearest hit tells whether a ray leaves by an opening to the sky.
    if (context_.materials.any_sky() && reach == Reach::distant) {
        trace_undecided(queue, true, coherent);
    } else {
        find_blockers(rays, coherent);
        if (context_.geometry.has_transparent_faces()) {
            trace_undecided(queue, false, false);
        }
    }
    block_by_offset_rays(queue.offsets);
    // Without a branch, which would often be mispredicted.
    std::size_t kept = 0;
    for (std::size_t i = 0, count = light.size; i < count; ++i) {
        light.items[kept] = light.items[i];
        kept += 1 - blocked_[i];
    }
    light.size = kept;
}

}  // namespace raykiln
