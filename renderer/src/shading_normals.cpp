#include "shading_normals.h"

#include <cmath>

#include "texture_lookup.h"

namespace raykiln {
namespace {

/// Zero for a vector without a direction.
V3f unit(const V3f& v) {
    const float length = v.length();
    return length > 0 && std::isfinite(length) ? v / length : V3f(0);
}

V3f posed(const Piece& piece, const V3f& direction) {
    return piece.pose ? piece.pose->direction(direction) : direction;
}

/// With the sign that `Pose::normal` gives it, which is the one that a tangent's w refers to.
V3f signed_normal(const Piece& piece, const accel::Hit& hit) {
    Corners<V3f> normals = corners_of(piece.mesh->normals, piece.mesh->triangles[hit.face]);
    for (V3f& normal : normals) {
        normal = unit(piece.pose ? piece.pose->normal(normal) : normal);
    }
    const V3f smooth = unit(interpolate(normals, hit.u, hit.v));
    const V3f own(hit.normal[0], hit.normal[1], hit.normal[2]);
    if (smooth.dot(own) != 0) {
        return smooth;
    }
    return piece.pose && piece.pose->mirrored ? -own : own;
}

V3f toward_front(const V3f& normal, const accel::Hit& hit) {
    return normal.dot({hit.normal[0], hit.normal[1], hit.normal[2]}) < 0 ? -normal : normal;
}

/// Where an image's x and y rise on the surface. Neither need be unit, nor square to the normal.
struct Tangents {
    V3f x;
    V3f y;
};

Tangents tangents_at(const Piece& piece, const FacePoint& point, const Texture& map, const V3f& normal) {
    const Mesh& mesh = *piece.mesh;
    const V4f given = point.value_of(mesh.tangents);
    if (const V3f x = posed(piece, {given.x, given.y, given.z}); x != V3f(0)) {
        return {x, normal.cross(x) * given.w};
    }
    Corners<V2f> uvs = point.corners(uses_second_uvs(map) ? mesh.second_uvs : mesh.uvs);
    if (const auto* image = std::get_if<ImageTexture>(&map)) {
        for (V2f& uv : uvs) {
            uv = image_coordinates(*image, uv);
        }
    }
    const Corners<V3f> positions = point.corners(mesh.positions);
    const V3f edge1 = posed(piece, positions[1] - positions[0]);
    const V3f edge2 = posed(piece, positions[2] - positions[0]);
    const V2f step1 = uvs[1] - uvs[0];
    const V2f step2 = uvs[2] - uvs[0];
    const float scale = 1 / step1.cross(step2);
    return {(edge1 * step2.y - edge2 * step1.y) * scale, (edge2 * step1.x - edge1 * step2.x) * scale};
}

}  // namespace

V3f smooth_normal(const Piece& piece, const accel::Hit& hit) {
    return toward_front(signed_normal(piece, hit), hit);
}

void apply_normal_maps(const Piece& piece, const accel::Hit& hit, const Scene& scene,
                       MaterialRecord& record) {
    const FacePoint point{piece.mesh, hit.face, hit.u, hit.v};
    const V3f normal = signed_normal(piece, hit);
    const auto in_world = [&](const V3f& local, std::uint32_t map) {
        if (map == no_texture || !(local.z > 0)) {
            return V3f(0);
        }
        const Tangents tangents = tangents_at(piece, point, scene.textures[map], normal);
        const V3f x = unit(tangents.x - normal * normal.dot(tangents.x));
        const V3f y = normal.cross(x);
        return unit(x * local.x + y * (y.dot(tangents.y) < 0 ? -local.y : local.y) +
                    toward_front(normal, hit) * local.z);
    };
    const Material& material = scene.materials[point.material()];
    record.normal = in_world(record.normal, material.normal_map.texture);
    record.clearcoat_normal = in_world(record.clearcoat_normal, material.clearcoat_normal_map.texture);
}

}  // namespace raykiln
