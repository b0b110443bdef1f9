#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "corners.h"
#include "raykiln/scene/diagnostics.h"
#include "world.h"

namespace raykiln {

/// A distant disc, or with no radius a directional light.
struct Sun {
    /// A unit vector.
    V3f toward{0};
    float sin_radius = 0;
    /// 1 - cos of the radius.
    float cap_height = 0;
    /// In solid angle; infinite for a directional light.
    float pdf = 0;
    /// Radiance times solid angle.
    Rgb flux_density{0};
    /// Its part of all the suns' brightness.
    float share = 0;
};

/// A point light, a spot light or an emitting triangle. Kernels load it in groups of four words.
struct LocalLight {
    /// A triangle's first corner.
    V3f position{0};
    /// The density by area with which its points are sampled; infinite for a point.
    float density = std::numeric_limits<float>::infinity();

    /// Intensity, or radiance times area, over the chance of picking the light.
    Rgb weight{0};
    /// How far in front of a triangle a shadow ray must stop, for the rounding of the triangle's points.
    float clearance = 0;

    /// A triangle's normal, or where a spot points.
    V3f axis{0};
    /// The falloff is that of `(cos - cos_outer) * sharpness`, kept in [0, 1].
    float cos_outer = 0;

    V3f edge1{0};
    float sharpness = 1;

    V3f edge2{0};
    /// An index into `LightTable::textured`, or `no_texture`.
    std::uint32_t texture = no_texture;
};

/// A scene's lights in world space.
struct LightTable {
    /// Uniform, so that the BSDF's own sampling is the best there is for it.
    Rgb sky{0};
    std::vector<Sun> suns{};

    std::vector<LocalLight> locals{};
    /// Light i is picked by the 32-bit numbers from `starts[i]` up to `starts[i + 1]`, in proportion to its
    /// power. The last entry is 2^32, wrapped to 0.
    std::vector<std::uint32_t> starts{};
    std::vector<FacePoint> textured{};
    /// For each material, the `LocalLight::density` of its triangles; 0 if they are not sampled.
    std::vector<float> emitter_density{};
    /// The largest `Pose::skew` of an emitter.
    float skew = 1;

    /// Whether shadow rays from neighbouring points make a narrow bundle.
    bool suns_are_narrow = false;
    bool locals_are_narrow = false;
};

[[nodiscard]] LightTable make_light_table(const Scene& scene, const World& world, Warnings& warnings);

}  // namespace raykiln
