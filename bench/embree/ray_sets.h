#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "raykiln/accel/bvh.h"
#include "workload.h"

namespace raykiln::bench {

/// The rays of 64 x 64 pixels, which is about what a wavefront renderer has in hand at once.
inline constexpr std::size_t batch_size = 4096;

struct RayKind {
    std::string_view name;
    bool coherent;
    /// Whether any hit will do, rather than the nearest.
    bool shadow;
};

inline constexpr std::array<RayKind, 4> ray_kinds{{
    {.name = "primary", .coherent = true, .shadow = false},
    {.name = "diffuse", .coherent = false, .shadow = false},
    {.name = "shadow_coherent", .coherent = true, .shadow = true},
    {.name = "shadow_incoherent", .coherent = false, .shadow = true},
}};

struct RaySet {
    RayKind kind;
    std::vector<accel::Ray> rays;
};

/// One jittered ray for each of 1024 x 1024 pixels. They come in Morton order, so that each run of 4, 16 or
/// 64 rays is a square tile.
[[nodiscard]] std::vector<accel::Ray> camera_rays(const View& view);

/// The sets of `ray_kinds`: the camera rays, their first two cosine-weighted bounces, and rays to the light
/// from the first hits and from the second. None is larger than the first.
[[nodiscard]] std::array<RaySet, 4> follow_paths(const std::vector<accel::Ray>& camera, const accel::Bvh& bvh,
                                                 const V3f& light);

/// At most `count` rays, in evenly spread runs that are long enough to keep their coherence.
[[nodiscard]] std::vector<accel::Ray> thin_out(const std::vector<accel::Ray>& rays, std::size_t count);

}  // namespace raykiln::bench
