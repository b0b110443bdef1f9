#include "hit_data.h"

#include <algorithm>
#include <bit>

#include "shading_normals.h"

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

void HitData::fetch_attributes(const World& world, const MaterialTable& materials, const accel::Hit* hits,
                               std::uint32_t lane_bits) {
    has_normals.fill(0);
    for (; lane_bits != 0; lane_bits &= lane_bits - 1) {
        const int lane = std::countr_zero(lane_bits);
        const accel::Hit& hit = hits[lane];
        const Piece& piece = world.pieces()[hit.instance];
        const Mesh& mesh = *piece.mesh;
        if (!mesh.normals.empty()) {
            has_normals[lane] = 1;
            fetch_normals(piece, mesh.triangles[hit.face], lane, *this);
        }
        if (records[lane]->has(Trait::textured) || !mesh.colors.empty()) {
            MaterialRecord& record = textured[lane];
            record = materials.at({&mesh, hit.face, hit.u, hit.v});
            if (record.has(Trait::normal_mapped)) {
                apply_normal_maps(piece, hit, materials.scene(), record);
            }
            records[lane] = &record;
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
