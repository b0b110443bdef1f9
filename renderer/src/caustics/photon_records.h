#pragma once

// What the photon tracer hands to its kernels, which move it in groups of four words.

#include <cstdint>

#include "raykiln/scene/vectors.h"

namespace raykiln {

/// A point of a caster, and the light that it has chosen.
struct alignas(16) PhotonStart {
    V3f position{0};
    std::uint32_t seed = 0;
    V3f normal{0};
    std::uint32_t reversed_index = 0;

    /// The kernel writes the rest, from a `LightSample`. This is the shadow ray's direction.
    V3f to_light{0};
    float solid_angle = 0;
    Rgb weight{0};
    std::uint32_t light = 0;
};

/// What becomes of a photon at its hit.
struct alignas(16) PhotonBounce {
    enum Flag : std::uint32_t {
        /// A path could gather it here.
        lands = 1U << 0U,
        goes_through = 1U << 1U
    };

    V3f position{0};
    float clearance = 0;
    /// On the side that it comes from.
    V3f geometric_normal{0};
    std::uint32_t flags = 0;
    V3f shading_normal{0};
    float u_roulette = 0;
    V3f direction{0};
    /// These two are the `Passage::slopes` of a ray that would come back the same way.
    float first_slope = 0;
    /// Black unless it scatters sharply.
    Rgb weight{0};
    float second_slope = 0;
    /// The solid angle over which its lobe spreads light.
    float blur = 0;

    [[nodiscard]] V3f origin_toward(const V3f& toward) const {
        return position + geometric_normal * (toward.dot(geometric_normal) < 0 ? -clearance : clearance);
    }
};

}  // namespace raykiln
