#include "geometry/hit_data.h"

#include <algorithm>
#include <bit>

namespace raykiln {
namespace {

void fetch_positions(const Piece& piece, const Triangle& triangle, int lane, HitData& data) {
    V3f magnitude(0);
    for (std::size_t corner = 0; corner < triangle.size(); ++corner) {
        const V3f& position = piece.mesh->positions[triangle[corner]];
        if (piece.pose) {
            const V3f own = piece.pose->magnitude(position);
            magnitude = {std::max(magnitude.x, own.x), std::max(magnitude.y, own.y),
                         std::max(magnitude.z, own.z)};
            data.positions[corner].set(lane, piece.pose->point(position));
        } else {
            data.positions[corner].set(lane, position);
        }
    }
    data.pose_magnitude.set(lane, magnitude);
}

void fetch_normals(const Piece& piece, const Triangle& triangle, int lane, HitData& data) {
    for (std::size_t corner = 0; corner < triangle.size(); ++corner) {
        const V3f& normal = piece.mesh->normals[triangle[corner]];
        data.normals[corner].set(lane, piece.pose ? piece.pose->normal(normal) : normal);
    }
}

void fetch_uvs(const Corners<V2f>& uvs, int lane, HitData::Uvs& to) {
    to.u.set(lane, {uvs[0].x, uvs[1].x, uvs[2].x});
    to.v.set(lane, {uvs[0].y, uvs[1].y, uvs[2].y});
}

/// A tangent's w refers to the vertex normal as posed, which may point to the back. So may that of a mirrored
/// face.
void fetch_tangent(const Piece& piece, const accel::Hit& hit, const FacePoint& point, int lane,
                   HitData& data) {
    const V4f given = point.value_of(piece.mesh->tangents);
    const V3f tangent(given.x, given.y, given.z);
    data.tangent.set(lane, piece.pose ? piece.pose->direction(tangent) : tangent);
    const V3f normal = data.normals[0].at(lane) + data.normals[1].at(lane) + data.normals[2].at(lane);
    const float agreement =
        data.has_normals[lane] != 0 ? normal.dot({hit.normal[0], hit.normal[1], hit.normal[2]}) : 0;
    const bool reversed = agreement != 0 ? agreement < 0 : piece.pose && piece.pose->mirrored;
    data.handedness[lane] = reversed ? -given.w : given.w;
}

}  // namespace

void HitData::fetch_faces(const World& world, const MaterialTable& materials, const accel::Hit* hits,
                          std::uint32_t lane_bits) {
    for (; lane_bits != 0; lane_bits &= lane_bits - 1) {
        const int lane = std::countr_zero(lane_bits);
        const accel::Hit& hit = hits[lane];
        const Piece& piece = world.pieces()[hit.instance];
        fetch_positions(piece, piece.mesh->triangles[hit.face], lane, *this);
        material[lane] = piece.mesh->materials[hit.face];
        records[lane] = &materials[material[lane]];
    }
}

void HitData::fetch_attributes(const World& world, const accel::Hit* hits, std::uint32_t lane_bits) {
    has_normals.fill(0);
    has_color.fill(0);
    for (; lane_bits != 0; lane_bits &= lane_bits - 1) {
        const int lane = std::countr_zero(lane_bits);
        const accel::Hit& hit = hits[lane];
        const Piece& piece = world.pieces()[hit.instance];
        const Mesh& mesh = *piece.mesh;
        if (!mesh.normals.empty()) {
            has_normals[lane] = 1;
            fetch_normals(piece, mesh.triangles[hit.face], lane, *this);
        }
        const FacePoint point{&mesh, hit.face, hit.u, hit.v};
        if (!mesh.colors.empty()) {
            has_color[lane] = 1;
            color.set(lane, rgb_of(point.value_of(mesh.colors)));
        }
        const MaterialRecord& record = *records[lane];
        if (record.has(Trait::textured)) {
            fetch_uvs(point.corners(mesh.uvs), lane, uvs[0]);
            fetch_uvs(point.corners(mesh.second_uvs), lane, uvs[1]);
        }
        if (record.has(textured(Parameter::normal_map)) ||
            record.has(textured(Parameter::clearcoat_normal_map))) {
            fetch_tangent(piece, hit, point, lane, *this);
        }
    }
}

void prefetch_faces(const World& world, std::span<const accel::Hit> hits) {
    for (const accel::Hit& hit : hits) {
        if (hit) {
            const Mesh& mesh = *world.pieces()[hit.instance].mesh;
            __builtin_prefetch(&mesh.triangles[hit.face]);
            __builtin_prefetch(&mesh.materials[hit.face]);
        }
    }
}

void prefetch_vertices(const World& world, std::span<const accel::Hit> hits) {
    for (const accel::Hit& hit : hits) {
        if (hit) {
            const Mesh& mesh = *world.pieces()[hit.instance].mesh;
            for (const std::uint32_t vertex : mesh.triangles[hit.face]) {
                if (world.faces().empty()) {
                    __builtin_prefetch(&mesh.positions[vertex]);
                }
                if (!mesh.uvs.empty()) {
                    __builtin_prefetch(&mesh.uvs[vertex]);
                }
                if (!mesh.normals.empty()) {
                    __builtin_prefetch(&mesh.normals[vertex]);
                }
            }
        }
    }
}

}  // namespace raykiln
