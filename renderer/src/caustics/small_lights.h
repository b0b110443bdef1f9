#pragma once

#include <cstdint>

namespace raykiln {

/// The light that reaches a point by way of sharp surfaces is divided between the paths and the caustics.
/// Paths take all of a light that covers this solid angle, as they find it often and without bias. The
/// caustics take all of one that covers half as much.
///
/// Any shares that sum to one give the same mean. So the solid angle is only a guess, on which all methods
/// agree: a lamp's area over the square of the unfolded distance, times the sharpness of the receiver's lobe.
/// A view may scale those areas, by `Caustics::lamp_scale`.
inline constexpr float small_solid_angle = 0.04F;

/// How a light looks from afar.
struct LightSize {
    static constexpr std::uint32_t distant = 0xFFFFFFFF;

    /// The solid angle of a distant light, or the area of the lamp that a local one is part of.
    float size = 0;
    /// The number of a local light.
    std::uint32_t light = distant;

    [[nodiscard]] bool is_distant() const { return light == distant; }
    [[nodiscard]] float solid_angle_at(float distance) const {
        return is_distant() ? size : size / (distance * distance);
    }
    [[nodiscard]] bool is_small_at(float distance) const {
        return solid_angle_at(distance) < small_solid_angle;
    }
};

}  // namespace raykiln
