#pragma once

// What the queries of rays and of points share.

#include <cstddef>
#include <cstdint>
#include <memory>

#include "arrays.h"
#include "raykiln/engine/internal/located_bvh.h"

namespace raykiln::python {

/// Trees of instances share these, on threads without the GIL.
struct SharedBvh {
    std::shared_ptr<const LocatedBvh> located;
    /// Whether its vertices or matrices were doubles, which its results then are too.
    bool has_doubles;
};

void bind_ray_queries(nb::class_<SharedBvh>& type);
void bind_point_queries(nb::class_<SharedBvh>& type);

/// The rays that `accel` can trace as one packet.
inline constexpr std::size_t bundle_size = 64;

constexpr std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }

/// Of at most `largest` items, and small enough that each thread gets a few. It is a multiple of
/// `bundle_size`.
[[nodiscard]] std::size_t chunk_size_for(std::size_t items, int threads, std::size_t largest);

/// Throws `std::invalid_argument` if a finite coordinate is more than the kernels take.
void check_reach(const V3d& local_point, const char* what, std::size_t number);

/// Calls `query(Real{})` with the type of its results.
template <class Query>
nb::object in_precision(bool needs_doubles, const Query& query) {
    return needs_doubles ? query(0.0) : query(0.0F);
}

/// Where on a mesh a hit or a closest point lies.
struct SurfaceArrays {
    explicit SurfaceArrays(const Shape& shape) : face(shape), uv(shape, 2), instance(shape) {}

    template <class Found>
    void write(std::size_t i, const Found& found) const {
        face[i] = static_cast<std::int32_t>(found.face);
        uv[2 * i] = found.u;
        uv[2 * i + 1] = found.v;
        instance[i] = static_cast<std::int32_t>(found.instance);
    }

    NewArray<std::int32_t> face;
    NewArray<float> uv;
    NewArray<std::int32_t> instance;
};

}  // namespace raykiln::python
