#include "trace/results.h"

#include "vec3d.h"

namespace raykiln::accel {
namespace {

Vec3 normal_from_corners(const MeshView& mesh, std::uint32_t face) {
    const Vec3d first = vec::widen(mesh.corner(face, 0));
    return vec::unit(vec::cross(vec::minus(vec::widen(mesh.corner(face, 1)), first),
                                vec::minus(vec::widen(mesh.corner(face, 2)), first)));
}

/// By the inverse transpose, which keeps a mirrored face's front.
Vec3 world_normal(const PlacedMesh& placed, const Vec3& normal) {
    Vec3d world;
    for (std::size_t k = 0; k < 3; ++k) {
        const auto& column = placed.tree_from_world[k];
        world[k] = vec::dot({column[0], column[1], column[2]}, vec::widen(normal));
    }
    return vec::unit(world);
}

}  // namespace

Hit make_hit(const Geometry& top, const Nearest& nearest, float t_scale) {
    if (nearest.record == no_id) {
        return {};
    }
    const Geometry& mesh = mesh_of(top, nearest.instance);
    const std::uint32_t face = mesh.tree.faces[nearest.record];
    Vec3 normal = record_normal(mesh.tree, nearest.record);
    if (normal == Vec3{}) {
        normal = normal_from_corners(mesh.mesh, face);
    }
    if (top.instanced) {
        normal = world_normal(top.instance(nearest.instance), normal);
    }
    return {nearest.t / t_scale, nearest.u, nearest.v, face, normal, nearest.instance};
}

}  // namespace raykiln::accel
