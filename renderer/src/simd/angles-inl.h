// Between angles and unit vectors of the plane.

#if defined(RAYKILN_RENDERER_ANGLES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_ANGLES_INL_H
#undef RAYKILN_RENDERER_ANGLES_INL_H
#else
#define RAYKILN_RENDERER_ANGLES_INL_H
#endif

#include "sampling/warps-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// In [-pi, pi], as `std::atan2` gives it.
RAYKILN_WIDE Float angle_of(const Vec2& v) {
    const Float x = abs(v.x);
    const Float y = abs(v.y);
    const Float eighth = hn::Atan(FloatTag(), saturate(min(x, y) / max(x, y)).raw);
    const Float quarter = select(y > x, pi / 2 - eighth, eighth);
    return copy_sign(select(v.x < 0, pi - quarter, quarter), v.y);
}

RAYKILN_WIDE Vec2 at_angle(Float angle) {
    return {hn::Cos(FloatTag(), angle.raw), hn::Sin(FloatTag(), angle.raw)};
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
