#pragma once

#include <array>
#include <cstdint>
#include <limits>

namespace raykiln::accel {

using Vec3 = std::array<float, 3>;

/// The face and instance number of a miss.
inline constexpr std::uint32_t no_id = 0xFFFFFFFF;

/// A visibility mask with every bit set. A ray meets what shares at least one bit with its mask.
inline constexpr std::uint32_t all_visible = 0xFFFFFFFF;

/// The largest magnitude of a finite coordinate of a vertex or a ray's origin, about 1.15e18.
inline constexpr float max_coordinate = 0x1p60F;

/// The points `origin + t * direction` with `t_min < t <= t_max`. The direction need not be unit length, and
/// `t_min` may not be negative. A ray with a zero direction, a NaN, or an infinite coordinate meets nothing;
/// `t_max` may be infinite.
struct Ray {
    Vec3 origin{};
    float t_min = 0;
    Vec3 direction{};
    float t_max = std::numeric_limits<float>::infinity();
    std::uint32_t mask = all_visible;
};

/// Where a ray meets a face. A default `Hit` is a miss.
struct Hit {
    /// The distance, in lengths of the ray's direction. Its relative error is at most 2^-10.
    float t = std::numeric_limits<float>::infinity();
    /// Barycentric coordinates: the point is `(1 - u - v) * p0 + u * p1 + v * p2`.
    float u = 0;
    float v = 0;
    /// The triangle's position in the index array of its mesh.
    std::uint32_t face = no_id;
    /// The unit geometric normal in the ray's space. It points to the face's front, from which the corners of
    /// the mesh run counter-clockwise, whichever side was hit. A mirrored instance keeps its front.
    Vec3 normal{};
    /// The instance's number; 0 for a hit on a plain mesh.
    std::uint32_t instance = no_id;

    explicit operator bool() const { return face != no_id; }
    friend bool operator==(const Hit&, const Hit&) = default;
};

}  // namespace raykiln::accel
