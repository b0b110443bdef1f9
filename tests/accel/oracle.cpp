#include "oracle.h"

#include <algorithm>
#include <optional>

namespace raykiln::accel::test {
namespace {

/// How far a point is in doubt, as a part of the coordinates: 4096 roundings in double precision.
constexpr double position_doubt = 0x1p-41;
/// Barycentric coordinates come from floats, and may be off by what 256 of their roundings would move them.
constexpr double float_over_double_doubt = 0x1p-16 / position_doubt;
constexpr double normal_tolerance = 1e-5;

bool can_meet_anything(const Ray& ray) {
    const double direction = length(widened(ray.direction));
    return std::isfinite(length(widened(ray.origin)) + direction) && direction > 0 && ray.t_min < ray.t_max;
}

/// Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection" (1997), with error bounds.
std::optional<Crossing> cross_face(const PlacedFace& face, const Ray& ray) {
    const Vector direction = widened(ray.direction);
    const Vector offset = widened(ray.origin) - face.corners[0];
    const Vector first_edge = face.corners[1] - face.corners[0];
    const Vector second_edge = face.corners[2] - face.corners[0];
    const Vector p = cross(direction, second_edge);
    const Vector q = cross(offset, first_edge);
    const double determinant = dot(first_edge, p);
    const double u = dot(offset, p);
    const double v = dot(direction, q);
    const auto [least, most] = std::minmax({u, v, determinant - u - v});

    const double doubt = position_doubt * (face.reach + length(offset));
    const double slack = doubt * length(direction) * (length(first_edge) + length(second_edge));
    if ((least < -slack && most > slack) || determinant == 0) {
        return std::nullopt;
    }
    const double t = dot(second_edge, q) / determinant;
    const double t_doubt = doubt * length(first_edge) * length(second_edge) / std::abs(determinant);
    if (t + t_doubt <= ray.t_min || t - t_doubt > ray.t_max) {
        return std::nullopt;
    }
    return Crossing{
        .face = &face,
        .t = t,
        .u = u / determinant,
        .v = v / determinant,
        .t_doubt = t_doubt,
        .uv_doubt = slack / std::abs(determinant),
        .certain = (least > slack || most < -slack) && t - t_doubt > ray.t_min && t + t_doubt <= ray.t_max};
}

bool masks_match(const PlacedFace& face, const Ray& ray) {
    const bool front = dot(face.normal(), widened(ray.direction)) < 0;
    const auto shares_a_bit = [&](std::uint32_t mask) { return (mask & ray.mask) != 0; };
    return shares_a_bit(front ? face.visibility.front_mask : face.visibility.back_mask) &&
           shares_a_bit(face.instance_mask);
}

std::string find_fault_in_values(const Ray& ray, const Hit& hit, const Crossing& crossing) {
    if (!(std::abs(hit.t - crossing.t) <= distance_bound * crossing.t + crossing.t_doubt)) {
        return "the distance is " + std::to_string(hit.t / crossing.t) + " times the true one";
    }
    if (!(hit.t > ray.t_min && hit.t <= ray.t_max)) {
        return "the reported distance is outside the ray's range";
    }
    if (!(hit.u >= 0 && hit.v >= 0 && hit.u + hit.v <= 1 + 0x1p-22F)) {
        return "the barycentric coordinates are outside the face";
    }
    if (std::max(std::abs(hit.u - crossing.u), std::abs(hit.v - crossing.v)) >
        float_over_double_doubt * crossing.uv_doubt) {
        return "u and v should be " + std::to_string(crossing.u) + " and " + std::to_string(crossing.v);
    }
    const PlacedFace& face = *crossing.face;
    const double normal_doubt = position_doubt * face.reach * face.longest_edge() / length(face.normal());
    if (!(length(widened(hit.normal) - unit(face.normal())) <= normal_tolerance + normal_doubt)) {
        return "the normal is wrong";
    }
    return "";
}

}  // namespace

double PlacedFace::longest_edge() const {
    return std::max(
        {length(corners[1] - corners[0]), length(corners[2] - corners[1]), length(corners[0] - corners[2])});
}

std::vector<Crossing> crossings(std::span<const PlacedFace> faces, const Ray& ray, std::size_t ray_index,
                                const HitFilter& filter) {
    std::vector<Crossing> found;
    if (!can_meet_anything(ray)) {
        return found;
    }
    for (const PlacedFace& face : faces) {
        const std::optional<Crossing> crossing = cross_face(face, ray);
        if (crossing && masks_match(face, ray) &&
            (!face.visibility.filtered || !filter ||
             filter(ray_index, Hit{.face = face.face, .instance = face.instance}))) {
            found.push_back(*crossing);
        }
    }
    return found;
}

std::string find_fault(const Ray& ray, const Hit& hit, std::span<const Crossing> crossings) {
    for (const Crossing& other : crossings) {
        if (other.certain && (other.t + other.t_doubt) * (1 + distance_bound) < hit.t) {
            return "passed through face " + std::to_string(other.face->face) + " of instance " +
                   std::to_string(other.face->instance);
        }
    }
    if (!hit) {
        return hit == Hit{} ? "" : "a miss is not the default Hit";
    }
    const auto reported = std::ranges::find_if(crossings, [&](const Crossing& crossing) {
        return crossing.face->face == hit.face && crossing.face->instance == hit.instance;
    });
    return reported == crossings.end() ? "the ray does not meet that face"
                                       : find_fault_in_values(ray, hit, *reported);
}

}  // namespace raykiln::accel::test
