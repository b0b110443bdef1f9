#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "geometry.h"
#include "raykiln/accel/bvh.h"

namespace raykiln::accel {

/// What a kernel looks for.
enum class Goal { nearest, any };

class HitCollector;

/// One call on a `Bvh`.
struct Query {
    const Geometry& geometry;
    std::span<const Ray> rays;
    const QueryOptions& options;
    /// The results for `Goal::nearest`, or null.
    Hit* hits;
    /// The results for `Goal::any`, or null.
    std::uint8_t* blocked;
    /// For a query of many hits. It is offered those on filtered faces, or with the flag on all.
    HitCollector* collector = nullptr;
    bool collects_every_face = false;
};

/// The nearest hit so far. Kernels scale each direction by a power of two, to about unit length, and `t` is
/// in those lengths. With no hit yet it is the end of the ray's range.
struct Nearest {
    float t;
    float u;
    float v;
    /// An index into the `Tree::faces` of the instance's mesh, or `no_id`.
    std::uint32_t record;
    std::uint32_t instance;
};

/// Whether a ray can meet anything. Throws `std::invalid_argument` for one that we cannot answer.
[[nodiscard]] bool can_hit(const Query& query, std::size_t ray_index);

}  // namespace raykiln::accel
