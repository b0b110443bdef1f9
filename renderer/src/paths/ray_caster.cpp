#include "paths/ray_caster.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "geometry/visibility.h"
#include "paths/scramble.h"

namespace raykiln {
namespace {

/// Up to this roughness, the blur of a sheet is left out of the light that falls through it. Sampling a lamp
/// through so narrow a lobe would give little but noise.
constexpr float max_clear_roughness = 0.35F;

/// Fresnel's equations, for light that enters from the air.
float sheet_reflectance(float cosine, float ior) {
    const float cos_t_squared = 1 - (1 - cosine * cosine) / (ior * ior);
    if (!(cos_t_squared > 0)) {
        return 1;
    }
    const float cos_t = std::sqrt(cos_t_squared);
    const float parallel = (ior * cosine - cos_t) / (ior * cosine + cos_t);
    const float perpendicular = (cosine - ior * cos_t) / (cosine + ior * cos_t);
    return (parallel * parallel + perpendicular * perpendicular) / 2;
}

/// Between the vertex normals, or the face's own where the mesh has no usable ones. Of either sign.
V3f smooth_normal(const Piece& piece, const accel::Hit& hit) {
    Corners<V3f> normals = corners_of(piece.mesh->normals, piece.mesh->triangles[hit.face]);
    for (V3f& normal : normals) {
        normal = (piece.pose ? piece.pose->normal(normal) : normal).normalized();
    }
    const V3f smooth = interpolate(normals, hit.u, hit.v).normalized();
    return smooth.length2() > 0 ? smooth : V3f(hit.normal[0], hit.normal[1], hit.normal[2]);
}

/// The light that goes straight through thin glass.
struct Passage {
    float chance = 0;
    Rgb tint{0};
};

/// `blurs` says whether the ray would show the blur of a sheet that is only slightly rough.
Passage passage_through(const Stage& stage, const accel::Ray& ray, const accel::Hit& hit, bool blurs) {
    const MaterialRecord sheet = stage.materials.at(stage.world.point_of(hit));
    if (blurs ? sheet.roughness * sheet.roughness >= min_alpha : sheet.roughness > max_clear_roughness) {
        return {};
    }
    const V3f direction = V3f(ray.direction[0], ray.direction[1], ray.direction[2]).normalized();
    const float cosine = std::abs(direction.dot(smooth_normal(stage.world.pieces()[hit.instance], hit)));
    return {(1 - sheet.metallic) * sheet.transmission * (1 - sheet_reflectance(cosine, sheet.ior)) *
                (1 - sheet.clearcoat * sheet_reflectance(cosine, clearcoat_ior)),
            sheet.base_color};
}

/// A number in [0, 1) for a path and a face. A pixel's samples are stratified on each face.
float number_for(const PathQueue& paths, std::size_t i, const accel::Hit& hit) {
    const std::uint32_t seed =
        hash(hash(hash(paths.pixel_seed[i] + paths.depth[i]) + hit.instance) + hit.face);
    const std::uint32_t index = reverse_bits(scramble_reversed(paths.reversed_index[i], seed));
    return unit_float(reverse_bits(scramble_reversed(index, hash(seed + 1))));
}

/// The order in which `accel` ranks hits, with a miss last.
auto rank_of(const accel::Hit& hit) { return std::tuple(hit.t, hit.instance, hit.face); }

void set_masks(std::span<accel::Ray> rays, std::uint32_t mask) {
    for (accel::Ray& ray : rays) {
        ray.mask = mask;
    }
}

}  // namespace

RayCaster::RayCaster(const Stage& stage)
    : stage_(stage),
      selective_(stage.scenery->is_selective),
      has_sky_(stage.scenery->has_sky_faces),
      shadow_hits_(has_sky_ ? queue_capacity : 0) {}

const Material& RayCaster::material_at(const accel::Hit& hit) const {
    return stage_.materials.scene().materials[stage_.world.point_of(hit).material()];
}

template <class Apply>
void RayCaster::take_crossings(Apply apply) {
    const auto key = [](const Crossing& crossing) { return std::pair(crossing.ray, rank_of(crossing.hit)); };
    std::ranges::sort(crossings_, {}, key);
    const auto same = [&](const Crossing& a, const Crossing& b) { return key(a) == key(b); };
    crossings_.erase(std::unique(crossings_.begin(), crossings_.end(), same), crossings_.end());
    for (auto first = crossings_.begin(); first != crossings_.end();) {
        const auto end = std::find_if(first, crossings_.end(),
                                      [&](const Crossing& crossing) { return crossing.ray != first->ray; });
        apply(first->ray, std::span(first, end));
        first = end;
    }
    crossings_.clear();
}

bool RayCaster::stops_path(const PathQueue& paths, std::size_t i, const accel::Hit& hit) {
    const FacePoint point = stage_.world.point_of(hit);
    const Material& material = material_at(hit);
    const float coverage = stage_.materials.coverage(point);
    if (coverage == 0) {
        return false;
    }
    if (material.alpha_mode == AlphaMode::add) {
        const MaterialRecord record = stage_.materials.at(point);
        const accel::Vec3& direction = paths.rays[i].direction;
        const bool from_back =
            direction[0] * hit.normal[0] + direction[1] * hit.normal[1] + direction[2] * hit.normal[2] > 0;
        const Rgb emission = from_back && !material.emits_from_back ? Rgb(0) : record.emission;
        const Rgb shown = record.has(Trait::unlit) ? record.base_color : Rgb(0);
        crossings_.push_back({.ray = i, .hit = hit, .glow = (emission + shown) * coverage});
        return false;
    }
    const float number = coverage < 1 || is_sheet(material) ? number_for(paths, i, hit) : 0;
    if (number >= coverage) {
        return false;
    }
    const bool lights_were_sampled = std::isfinite(paths.pdf[i]);
    const bool met = paths.depth[i] == 0 || material.visibility.scattered;
    if (!met && !lights_were_sampled) {
        return false;
    }
    const Passage passage =
        is_sheet(material) ? passage_through(stage_, paths.rays[i], hit, !lights_were_sampled) : Passage{};
    const bool passes = number < coverage * passage.chance;
    if (!met) {
        crossings_.push_back({.ray = i, .hit = hit, .other_tint = Rgb(0)});
    } else if (passes) {
        crossings_.push_back({.ray = i, .hit = hit, .tint = passage.tint});
    } else if (passage.chance > 0) {
        crossings_.push_back(
            {.ray = i, .hit = hit, .tint = Rgb(1 / (1 - passage.chance)), .passing = passage.chance});
    }
    return met && !passes;
}

void RayCaster::find_hits(PathQueue& paths, std::size_t first, bool from_camera, ContributionQueue& shown) {
    const std::span rays(&paths.rays[first], paths.size - first);
    const std::span hits(&paths.hits[first], rays.size());
    accel::QueryOptions options{.coherent = from_camera, .isa = stage_.isa};
    if (selective_) {
        set_masks(rays, from_camera ? camera_ray_mask : scattered_ray_mask);
        std::fill_n(&paths.passing[first], rays.size(), 0);
        options.filter = [&](std::size_t i, const accel::Hit& hit) {
            return stops_path(paths, first + i, hit);
        };
    }
    stage_.world.bvh().intersect(rays, hits, options);

    take_crossings([&](std::size_t i, std::span<const Crossing> crossings) {
        Rgb throughput = paths.throughput.at(i);
        Rgb glow(0);
        for (const Crossing& crossing : crossings) {
            if (rank_of(crossing.hit) > rank_of(paths.hits[i])) {
                break;
            }
            glow += throughput * crossing.glow;
            throughput *= crossing.tint;
            paths.passing[i] = crossing.passing;
            if (crossing.other_tint == Rgb(0)) {
                // So low a density leaves all the weight to light sampling, which has seen the shadow.
                paths.pdf[i] = std::numeric_limits<float>::min();
            }
        }
        paths.throughput.set(i, throughput);
        shown.items[shown.size++] = {glow, paths.slot[i]};
    });
    if (has_sky_) {
        for (accel::Hit& hit : hits) {
            if (hit && material_at(hit).shading == Shading::sky) {
                hit = {};
            }
        }
    }
}

bool RayCaster::stops_light(const accel::Ray& ray, std::size_t i, const accel::Hit& hit) {
    const Material& material = material_at(hit);
    const float coverage = stage_.materials.coverage(stage_.world.point_of(hit));
    if (coverage == 0) {
        return false;
    }
    Rgb tint(1 - coverage);
    if (is_sheet(material)) {
        const Passage passage = passage_through(stage_, ray, hit, false);
        tint += passage.tint * (coverage * passage.chance);
    }
    if (!material.visibility.shadow) {
        crossings_.push_back({.ray = i, .hit = hit, .other_tint = tint});
        return false;
    }
    if (tint == Rgb(0)) {
        return true;
    }
    const Rgb other_tint = material.visibility.scattered ? tint : Rgb(1 - coverage);
    crossings_.push_back({.ray = i, .hit = hit, .tint = tint, .other_tint = other_tint});
    return false;
}

/// Leaves only the crossings of rays that arrive, and only those before the sky.
void RayCaster::find_blocked(std::span<accel::Ray> rays, Reach reach, bool coherent) {
    accel::QueryOptions options{.coherent = coherent, .isa = stage_.isa};
    if (selective_) {
        set_masks(rays, shadow_ray_mask);
        options.filter = [&](std::size_t i, const accel::Hit& hit) { return stops_light(rays[i], i, hit); };
    }
    const bool ends_at_sky = has_sky_ && reach == Reach::distant;
    if (ends_at_sky) {
        stage_.world.bvh().intersect(rays, {shadow_hits_.data(), rays.size()}, options);
        for (std::size_t i = 0; i < rays.size(); ++i) {
            blocked_[i] = shadow_hits_[i] && material_at(shadow_hits_[i]).shading != Shading::sky ? 1 : 0;
        }
    } else {
        stage_.world.bvh().occluded(rays, {blocked_.data(), rays.size()}, options);
    }
    std::erase_if(crossings_, [&](const Crossing& crossing) {
        return blocked_[crossing.ray] != 0 || crossing.hit.t > rays[crossing.ray].t_max ||
               (ends_at_sky && rank_of(crossing.hit) > rank_of(shadow_hits_[crossing.ray]));
    });
}

/// The shadow ray decides how much light arrives, so it makes up for what BSDF sampling does not find.
void RayCaster::tint_light(ShadowQueue& queue) {
    take_crossings([&](std::size_t i, std::span<const Crossing> crossings) {
        Rgb tint(1);
        Rgb other_tint(1);
        for (const Crossing& crossing : crossings) {
            tint *= crossing.tint;
            other_tint *= crossing.other_tint;
        }
        queue.light.items[i].radiance *= other_tint + (tint - other_tint) / queue.mis_weight[i];
    });
}

void RayCaster::block_by_steps(StepQueue& steps) {
    const std::span rays(steps.rays.data(), std::exchange(steps.size, 0));
    set_masks(rays, shadow_ray_mask);
    stage_.world.bvh().occluded(rays, {step_blocked_.data(), rays.size()}, {.isa = stage_.isa});
    for (std::size_t i = 0; i < rays.size(); ++i) {
        blocked_[steps.shadow_ray[i]] |= step_blocked_[i];
    }
}

void RayCaster::drop_shadowed(ShadowQueue& queue, Reach reach, bool coherent) {
    ContributionQueue& light = queue.light;
    find_blocked({queue.rays.data(), light.size}, reach, coherent);
    tint_light(queue);
    block_by_steps(queue.steps);
    // Without a branch, which would often be mispredicted.
    std::size_t kept = 0;
    for (std::size_t i = 0, count = light.size; i < count; ++i) {
        light.items[kept] = light.items[i];
        kept += 1 - blocked_[i];
    }
    light.size = kept;
}

}  // namespace raykiln
