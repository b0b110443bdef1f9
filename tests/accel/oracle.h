#pragma once

// What a query should return, by brute force in double precision. It shares no code with the library.

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "raykiln/accel/bvh.h"

namespace raykiln::accel::test {

struct Vector {
    double x = 0;
    double y = 0;
    double z = 0;

    friend Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend Vector operator*(double s, Vector a) { return {s * a.x, s * a.y, s * a.z}; }
    friend double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
    friend Vector cross(Vector a, Vector b) {
        return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    }
    friend double length(Vector a) { return std::sqrt(dot(a, a)); }
    friend Vector unit(Vector a) { return (1 / length(a)) * a; }
    friend Vec3 rounded(Vector a) {
        return {static_cast<float>(a.x), static_cast<float>(a.y), static_cast<float>(a.z)};
    }
};

inline Vector widened(const Vec3& v) { return {v[0], v[1], v[2]}; }

/// A face that can be hit, where its instances have put it.
struct PlacedFace {
    std::array<Vector, 3> corners;
    std::uint32_t face = 0;
    std::uint32_t instance = 0;
    /// The bits that all of its instances have.
    std::uint32_t instance_mask = all_visible;
    FaceVisibility visibility{};
    bool mirrored = false;
    /// The size of the largest coordinates on the way from its mesh, which bounds their rounding.
    double reach = 0;

    [[nodiscard]] Vector at(double u, double v) const {
        return (1 - u - v) * corners[0] + u * corners[1] + v * corners[2];
    }
    /// Twice the area, towards the front.
    [[nodiscard]] Vector normal() const {
        return (mirrored ? -1 : 1) * cross(corners[1] - corners[0], corners[2] - corners[0]);
    }
    [[nodiscard]] double longest_edge() const;
};

/// The bound on the relative error of a reported distance.
inline constexpr double distance_bound = 0x1p-10;

/// How a ray meets a face.
struct Crossing {
    const PlacedFace* face = nullptr;
    double t = 0;
    double u = 0;
    double v = 0;
    /// How much double precision leaves `t`, and `u` and `v`, in doubt.
    double t_doubt = 0;
    double uv_doubt = 0;
    /// False when that doubt reaches over an edge or an end of the ray, so that a miss is right too.
    bool certain = false;
};

/// Every face that the ray meets or may meet. The filter is shown only face and instance numbers.
[[nodiscard]] std::vector<Crossing> crossings(std::span<const PlacedFace> faces, const Ray& ray,
                                              std::size_t ray_index = 0, const HitFilter& filter = {});

/// Why `hit` is not the nearest of these crossings of `ray`; empty if it is.
[[nodiscard]] std::string find_fault(const Ray& ray, const Hit& hit, std::span<const Crossing> crossings);

}  // namespace raykiln::accel::test
