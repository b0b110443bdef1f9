// The point of a beam at which lights are sampled. A lamp lights a beam mostly where it passes nearest, which
// a collision would seldom find.

#if defined(RAYKILN_RENDERER_BEAMS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RAYKILN_RENDERER_BEAMS_INL_H
#undef RAYKILN_RENDERER_BEAMS_INL_H
#else
#define RAYKILN_RENDERER_BEAMS_INL_H
#endif

#include "lights/local_lights-inl.h"
#include "simd/angles-inl.h"
#include "simd/powers-inl.h"

HWY_BEFORE_NAMESPACE();
namespace raykiln::HWY_NAMESPACE {

/// In proportion to the inverse square of the distance to a point (Kulla and Fajardo 2012, "Importance
/// sampling techniques for path tracing in participating media", section 3).
class Equiangular {
public:
    /// `radius` is about that of the lamp.
    RAYKILN_WIDE Equiangular(const BeamReceiver& beam, const Vec3& lamp, Float radius)
        : nearest_(dot(lamp - beam.start, beam.direction)),
          height_(max(length(mul_add(beam.direction, nearest_, beam.start) - lamp),
                      max(radius, beam.length * least_height))),
          // The angle between the beam's ends, which keeps its digits for a far lamp.
          angles_(angle_of({square(height_) - nearest_ * (beam.length - nearest_), height_ * beam.length})) {}

    RAYKILN_WIDE Float sample(Float u) const {
        const Vec2 turn = at_angle(u * angles_);
        return turn.y * (square(height_) + square(nearest_)) / mul_add(height_, turn.x, nearest_ * turn.y);
    }

    RAYKILN_WIDE Float pdf(Float t) const {
        return height_ / (angles_ * (square(height_) + square(t - nearest_)));
    }

private:
    /// For a beam straight through a point light.
    static constexpr float least_height = 1e-6F;

    Float nearest_;
    Float height_;
    Float angles_;
};

/// In proportion to the transmittance in one channel, within a length.
struct TruncatedExponential {
    Float rate;
    /// The chance of a collision within the length.
    Float mass;

    RAYKILN_WIDE TruncatedExponential(Float extinction, Float length)
        : rate(max(extinction, 1e-4F / length)),
          mass(-Float(hn::Expm1(FloatTag(), max(-rate * length, -80).raw))) {}

    RAYKILN_WIDE Float sample(Float u) const { return -Float(hn::Log1p(FloatTag(), (-u * mass).raw)) / rate; }
    /// A lane without a length makes a NaN, which `exp` must not convert to an integer.
    RAYKILN_WIDE Float pdf(Float t) const { return rate * exp(max(-rate * t, -128)) / mass; }
};

/// Gives the points their distances and their throughput. The two ways of choosing are weighed by the balance
/// heuristic.
inline void place_beam_points(const RenderContext& context, BeamQueue& beams) {
    PathQueue& points = beams.points;
    const LocalLights& lights = context.local_lights;
    const float lamp_share = context.distant_lights.are_sampled() ? 0.5F : 0.75F;
    for (std::size_t i = 0; i < points.size; i += lanes) {
        const Path path = load_path(points, i);
        const auto [extinction, start] = load_quad(&beams.media[i], offsetof(BeamQueue::Stretch, extinction));
        const auto [scattering, span] = load_quad(&beams.media[i], offsetof(BeamQueue::Stretch, scattering));
        const Vec3 direction = load_quad(&points.rays[i], offsetof(accel::Ray, direction)).xyz;
        const BeamReceiver beam{mul_add(direction, start, load_quad(&points.rays[i], 0).xyz), direction,
                                span};
        const Vec2 numbers = path.sampler.branch(Branch::beam).point(Decision::local_light, path.depth);
        Float u = numbers.x;

        Float share = 0;
        Vec3 lamp = beam.start;
        Float radius = span;
        if (lights.are_sampled()) {
            const Choice choice = choose_light(lights.tree, beam, first_lanes(points.size - i), numbers.y);
            const WideLight light = load_lights(records_at(lights.lights.data(), choice.index));
            share = select(choice.chance > 0, Float(lamp_share), 0);
            lamp = select(light.is_round(), light.triangle.corner, light.triangle.at({1.0F / 3, 1.0F / 3}));
            radius = sqrt(light.area);
        }
        const Equiangular by_angle(beam, lamp, radius);
        const Mask takes_angle = takes_second(1 - share, share, u);
        Float u_channel = u;
        const Mask takes_red = takes_second(2, 1, u_channel);
        Float u_rest = u_channel;
        const Mask takes_green = takes_second(1, 1, u_rest);
        const TruncatedExponential by_depth(
            select(takes_red, extinction.x, select(takes_green, extinction.y, extinction.z)), span);
        const Float t = min(max(select(takes_angle, by_angle.sample(u),
                                       by_depth.sample(select(takes_red, u_channel, u_rest))),
                                0),
                            span);

        const auto density = [&, length = span](Float rate)
                                 HWY_ATTR { return TruncatedExponential(rate, length).pdf(t); };
        const Float pdf =
            (1 - share) / 3 * (density(extinction.x) + density(extinction.y) + density(extinction.z)) +
            select(share > 0, share * by_angle.pdf(t), 0);
        const Color transmittance{exp(-extinction.x * t), exp(-extinction.y * t), exp(-extinction.z * t)};
        store(zero_unless(pdf > 0, path.throughput * scattering * transmittance / pdf), points.throughput, i);
        store_quad({{start + t, 0, 0}, as_float(accel::no_id)}, &points.hits[i], offsetof(accel::Hit, t));
    }
}

}  // namespace raykiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
