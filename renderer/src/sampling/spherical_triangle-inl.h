// Uniform sampling of the solid angle of a triangle (Arvo 1995, "Stratified sampling of spherical
// triangles"), by half angles, which keeps its precision (Peters 2021, "BRDF importance sampling for
// polygonal lights").

#if defined(RAYKILN_RENDERER_SPHERICAL_TRIANGLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_SPHERICAL_TRIANGLE_INL_H
#undef RAYKILN_RENDERER_SPHERICAL_TRIANGLE_INL_H
#else
#define RAYKILN_RENDERER_SPHERICAL_TRIANGLE_INL_H
#endif

#include "geometry/surface-inl.h"
#include "simd/angles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

class SphericalTriangle {
public:
    /// The triangle is given relative to the viewer.
    RAYKILN_WIDE explicit SphericalTriangle(const WideTriangle& triangle)
        : flat_(triangle),
          a_(normalize(triangle.corner)),
          b_(normalize(triangle.corner + triangle.edge1)),
          c_(normalize(triangle.corner + triangle.edge2)),
          volume_(abs(dot(a_, cross(b_ - a_, c_ - a_)))),
          one_plus_ab_(0.5F * dot(a_ + b_, a_ + b_)),
          // Van Oosterom and Strackee 1983, "The solid angle of a plane triangle".
          solid_angle_(2 * angle_of({one_plus_ab_ + dot(a_ + b_, c_), volume_})) {}

    /// False where it is so nearly edge-on, or so nearly a hemisphere, that floats would distort the samples.
    RAYKILN_WIDE Mask is_resolved() const { return (solid_angle_ > 0.01F) & (solid_angle_ < 2 * pi - 2e-4F); }

    RAYKILN_WIDE Float solid_angle() const { return solid_angle_; }

    /// The barycentrics of a point whose direction is uniform.
    RAYKILN_WIDE Vec2 sample(const Vec2& u) const {
        // The point of the arc from a to c that cuts off the share u.x is a, mirrored in `middle`.
        const Vec2 half_angle = at_angle(0.5F * u.x * solid_angle_);
        const Vec3 middle = mul_add(a_, volume_ * half_angle.x - dot(a_ + b_, c_) * half_angle.y,
                                    c_ * (one_plus_ab_ * half_angle.y));
        const Vec3 chord = reflect(a_, normalize(middle)) - b_;

        // On the arc from b to there, 1 - cos is uniform.
        const Float drop = u.y * 0.5F * dot(chord, chord);
        const Vec3 across = normalize(mul_add(b_, -dot(chord, b_), chord));
        return barycentrics_toward(mul_add(b_, 1 - drop, across * safe_sqrt(drop * (2 - drop))));
    }

private:
    /// Moller and Trumbore 1997, "Fast, minimum storage ray-triangle intersection"; kept inside the triangle.
    RAYKILN_WIDE Vec2 barycentrics_toward(const Vec3& direction) const {
        const Vec3 side = cross(flat_.corner, direction);
        const Float scale = 1 / dot(cross(flat_.edge1, flat_.edge2), direction);
        const Float u = saturate(dot(side, flat_.edge2) * scale);
        return {u, min(saturate(-dot(side, flat_.edge1) * scale), 1 - u)};
    }

    WideTriangle flat_;
    Vec3 a_;
    Vec3 b_;
    Vec3 c_;
    Float volume_;
    /// In a form that stays precise where a and b are opposite.
    Float one_plus_ab_;
    Float solid_angle_;
};

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
