#include "trace/settle.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "trace/exact_triangle.h"
#include "trace/results.h"

namespace raykiln::accel {
namespace {

/// Decides from the mesh's own vertices. They are moved to the ray, not the ray to them, so that instances
/// that touch are as watertight as one mesh.
bool confirm(const Query& query, std::uint32_t face, Candidate& candidate) {
    const Geometry& top = query.geometry;
    Triangle corners = triangle_of(mesh_of(top, candidate.hit.instance).mesh, face);
    bool mirrored = false;
    if (top.instanced) {
        const PlacedMesh& placed = top.instance(candidate.hit.instance);
        mirrored = placed.mirrored;
        for (Vec3d& corner : corners) {
            corner = vec::map_point(placed.world_from_object, corner);
        }
    }
    const Ray& ray = query.rays[candidate.ray_index];
    const auto crossing = cross_exactly(vec::widen(ray.origin), vec::widen(ray.direction), corners);
    if (!crossing || crossing->t <= ray.t_min || crossing->t > ray.t_max) {
        return false;
    }
    // Rounding may not take the distance out of the range again.
    const float least = std::nextafter(ray.t_min * candidate.t_scale, std::numeric_limits<float>::infinity());
    candidate.hit.t = std::max(static_cast<float>(crossing->t * candidate.t_scale), least);
    candidate.hit.u = static_cast<float>(crossing->u);
    candidate.hit.v = static_cast<float>(crossing->v);
    candidate.from_front = crossing->from_front != mirrored;
    return true;
}

std::uint32_t face_of(const Geometry& top, const Nearest& hit) {
    return mesh_of(top, hit.instance).tree.faces[hit.record];
}

bool comes_before(const Geometry& top, const Nearest& a, const Nearest& b) {
    if (a.t != b.t || b.record == no_id) {
        return a.t <= b.t;
    }
    return std::tuple(a.instance, face_of(top, a)) < std::tuple(b.instance, face_of(top, b));
}

bool is_visible(const Query& query, const Candidate& candidate) {
    const MeshView& mesh = mesh_of(query.geometry, candidate.hit.instance).mesh;
    if (mesh.visibility.empty()) {
        return true;
    }
    const FaceVisibility& visibility = mesh.visibility[face_of(query.geometry, candidate.hit)];
    std::uint32_t mask = candidate.from_front ? visibility.front_mask : visibility.back_mask;
    if ((mask & query.rays[candidate.ray_index].mask) == 0) {
        return false;
    }
    if (!visibility.filtered || !query.options.filter) {
        return true;
    }
    return query.options.filter(candidate.ray_index,
                                make_hit(query.geometry, candidate.hit, candidate.t_scale));
}

}  // namespace

bool settle(const Query& query, Candidate candidate, Nearest& nearest) {
    const bool counts =
        (candidate.certain || confirm(query, face_of(query.geometry, candidate.hit), candidate)) &&
        comes_before(query.geometry, candidate.hit, nearest) && is_visible(query, candidate);
    if (counts) {
        nearest = candidate.hit;
    }
    return counts;
}

}  // namespace raykiln::accel
