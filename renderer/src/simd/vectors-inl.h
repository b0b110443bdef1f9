// Wide points, directions and colours.

#if defined(RAYKILN_RENDERER_VECTORS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_VECTORS_INL_H
#undef RAYKILN_RENDERER_VECTORS_INL_H
#else
#define RAYKILN_RENDERER_VECTORS_INL_H
#endif

#include "raykiln/scene/vectors.h"
#include "simd/numbers-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

struct Vec2 {
    Float x;
    Float y;
};

struct Vec3 {
    Float x;
    Float y;
    Float z;
};

using Color = Vec3;

RAYKILN_WIDE Vec3 broadcast(const V3f& a) { return {a.x, a.y, a.z}; }
RAYKILN_WIDE Vec3 all_three(Float a) { return {a, a, a}; }

RAYKILN_WIDE Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
RAYKILN_WIDE Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
RAYKILN_WIDE Vec3 operator*(const Vec3& a, const Vec3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
RAYKILN_WIDE Vec3 operator*(const Vec3& a, Float b) { return {a.x * b, a.y * b, a.z * b}; }
RAYKILN_WIDE Vec3 operator/(const Vec3& a, Float b) { return a * (1 / b); }
RAYKILN_WIDE Vec3 operator-(const Vec3& a) { return {-a.x, -a.y, -a.z}; }
RAYKILN_WIDE Vec3 abs(const Vec3& a) { return {abs(a.x), abs(a.y), abs(a.z)}; }

RAYKILN_WIDE Vec3 mul_add(const Vec3& a, Float b, const Vec3& c) {
    return {mul_add(a.x, b, c.x), mul_add(a.y, b, c.y), mul_add(a.z, b, c.z)};
}
RAYKILN_WIDE Vec3 lerp(const Vec3& a, const Vec3& b, Float t) { return mul_add(b - a, t, a); }
RAYKILN_WIDE Vec3 select(Mask mask, const Vec3& yes, const Vec3& no) {
    return {select(mask, yes.x, no.x), select(mask, yes.y, no.y), select(mask, yes.z, no.z)};
}
RAYKILN_WIDE Vec3 zero_unless(Mask mask, const Vec3& a) { return select(mask, a, all_three(0)); }

RAYKILN_WIDE Float sum(const Vec3& a) { return a.x + a.y + a.z; }
RAYKILN_WIDE Float max_component(const Vec3& a) { return max(max(a.x, a.y), a.z); }
/// True for NaN too, so that a fault reaches the count of bad samples.
RAYKILN_WIDE Mask is_not_black(const Color& a) { return ~(sum(a) <= 0); }

RAYKILN_WIDE Float dot(const Vec3& a, const Vec3& b) {
    return mul_add(a.x, b.x, mul_add(a.y, b.y, a.z * b.z));
}
RAYKILN_WIDE Vec3 cross(const Vec3& a, const Vec3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
RAYKILN_WIDE Float length(const Vec3& a) { return sqrt(dot(a, a)); }
RAYKILN_WIDE Vec3 normalize(const Vec3& a) { return a / length(a); }

/// The mirror image of `w` about the unit vector `normal`; both point away from the surface.
RAYKILN_WIDE Vec3 reflect(const Vec3& w, const Vec3& normal) {
    return mul_add(normal, 2 * dot(w, normal), -w);
}

/// An orthonormal basis whose local z is `normal`.
struct Frame {
    Vec3 tangent;
    Vec3 bitangent;
    Vec3 normal;

    RAYKILN_WIDE Vec3 to_local(const Vec3& w) const {
        return {dot(w, tangent), dot(w, bitangent), dot(w, normal)};
    }
    RAYKILN_WIDE Vec3 to_world(const Vec3& w) const {
        return mul_add(tangent, w.x, mul_add(bitangent, w.y, normal * w.z));
    }
};

/// Duff et al. 2017, "Building an orthonormal basis, revisited".
RAYKILN_WIDE Frame frame_around(const Vec3& n) {
    const Float sign = copy_sign(1, n.z);
    const Float a = -1 / (sign + n.z);
    const Float b = n.x * n.y * a;
    return {
        {mul_add(sign * n.x, n.x * a, 1), sign * b, -sign * n.x}, {b, mul_add(n.y, n.y * a, sign), -n.y}, n};
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
