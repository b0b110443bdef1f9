// Maps from the unit square to other domains. All are continuous or nearly so, to keep points stratified.

#if defined(RAYKILN_RENDERER_WARPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_WARPS_INL_H
#undef RAYKILN_RENDERER_WARPS_INL_H
#else
#define RAYKILN_RENDERER_WARPS_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>

#include <cmath>
#include <numbers>

#include "camera/pixel_filter.h"
#include "simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

inline constexpr float pi = std::numbers::pi_v<float>;

struct Polar {
    /// A unit vector.
    Vec2 direction;
    /// Negative for the opposite direction.
    Float radius;

    RAYKILN_WIDE Vec2 at(Float distance) const {
        const Float signed_distance = copy_sign(distance, radius);
        return {direction.x * signed_distance, direction.y * signed_distance};
    }
};

/// Uniform in the unit disc (Shirley and Chiu 1997, "A low distortion map between disk and square").
RAYKILN_WIDE Polar sample_polar(const Vec2& u) {
    const Float a = mul_add(u.x, 2, -1);
    const Float b = mul_add(u.y, 2, -1);
    const Mask near_x_axis = abs(a) > abs(b);
    const Float radius = select(near_x_axis, a, b);
    const Float angle = select(abs(radius) > 0, (pi / 4) * select(near_x_axis, b, a) / radius, 0);
    // Within an eighth of a turn, these terms of the Taylor series reach the precision of a float.
    const Float t = square(angle);
    const Float sine =
        angle *
        mul_add(t, mul_add(t, mul_add(t, mul_add(t, 1.0F / 362880, -1.0F / 5040), 1.0F / 120), -1.0F / 6), 1);
    const Float cosine =
        mul_add(t, mul_add(t, mul_add(t, mul_add(t, 1.0F / 40320, -1.0F / 720), 1.0F / 24), -0.5F), 1);
    return {{select(near_x_axis, cosine, sine), select(near_x_axis, sine, cosine)}, radius};
}

RAYKILN_WIDE Vec2 sample_disc(const Vec2& u) {
    const Polar polar = sample_polar(u);
    return polar.at(polar.radius);
}

/// With density z / pi.
RAYKILN_WIDE Vec3 sample_cosine_hemisphere(const Vec2& u) {
    const Polar polar = sample_polar(u);
    const Vec2 disc = polar.at(polar.radius);
    return {disc.x, disc.y, safe_sqrt(1 - square(polar.radius))};
}

/// Uniform over the unit sphere above z = 1 - `height`. The height keeps its precision in a narrow cone, as a
/// cosine would not.
RAYKILN_WIDE Vec3 sample_spherical_cap(const Vec2& u, Float height) {
    const Polar polar = sample_polar(u);
    const Float drop = square(polar.radius) * height;
    const Vec2 disc = polar.at(safe_sqrt(drop * (2 - drop)));
    return {disc.x, disc.y, 1 - drop};
}

/// The barycentrics of a uniform point (Heitz 2019, "A low-distortion map between triangle and square").
RAYKILN_WIDE Vec2 sample_triangle(const Vec2& u) {
    const Float shift = 0.5F * min(u.x, u.y);
    return {u.x - shift, u.y - shift};
}

/// On [-1, 1], with density 1 - |x|.
RAYKILN_WIDE Float sample_tent(Float u) {
    const Float centred = mul_add(u, 2, -1);
    return copy_sign(1 - sqrt(1 - abs(centred)), centred);
}

/// Box and Muller 1958, cut off at a radius.
RAYKILN_WIDE Vec2 sample_gaussian(const Vec2& u) {
    constexpr float two_variances = 2 * gaussian_sigma * gaussian_sigma;
    const float mass = 1 - std::exp(-gaussian_radius * gaussian_radius / two_variances);
    const Polar polar = sample_polar(u);
    const Float logarithm = hn::Log(FloatTag(), (1 - mass * square(polar.radius)).raw);
    return polar.at(safe_sqrt(-two_variances * logarithm));
}

/// An offset from the pixel's centre, with the filter as its density, so that all samples weigh the same.
RAYKILN_WIDE Vec2 sample_filter(PixelFilter filter, const Vec2& u) {
    switch (filter) {
        case PixelFilter::box:
            return {u.x - 0.5F, u.y - 0.5F};
        case PixelFilter::tent:
            return {sample_tent(u.x), sample_tent(u.y)};
        case PixelFilter::gaussian:
            break;
    }
    return sample_gaussian(u);
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
