#include "builder/records.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "builder/parallel.h"
#include "leaf_corners.h"
#include "triangle.h"

namespace raykiln::accel::builder {
namespace {

/// One to four faces, which `no_id` follows.
using LeafFaces = std::span<const std::uint32_t, leaf_width>;

void fill_record(Leaf& leaf, std::size_t triangle, float value) {
    for (auto& row : leaf.rows) {
        for (std::size_t element = triangle; element < row.size(); element += leaf_width) {
            row[element] = value;
        }
    }
}

Leaf make_leaf_block(const MeshView& mesh, LeafFaces faces, const Vec3& centre) {
    const LeafCorners corners = gather_corners(mesh, faces.data());
    const Vec3d origin = vec::widen(centre);
    Leaf leaf;
    std::array<double, leaf_width> relative_area;
#pragma GCC unroll 1
    for (std::size_t i = 0; i < leaf_width; ++i) {
        const auto corner = [&](std::size_t k) {
            return Vec3d{corners[k][0][i], corners[k][1][i], corners[k][2][i]};
        };
        const auto set_plane = [&](std::size_t plane, const Vec3d& v, const Vec3d& point) {
            const std::size_t element = leaf_width * plane + i;
            leaf.rows[0][element] = static_cast<float>(v[0]);
            leaf.rows[1][element] = static_cast<float>(v[1]);
            leaf.rows[2][element] = static_cast<float>(v[2]);
            leaf.rows[3][element] = static_cast<float>(vec::dot(v, vec::minus(point, origin)));
        };
        const Triangle p{corner(0), corner(1), corner(2)};
        const std::array edges{vec::minus(p[2], p[1]), vec::minus(p[0], p[2]), vec::minus(p[1], p[0])};
        const auto square = [&](std::size_t k) { return vec::dot(edges[k], edges[k]); };
        const double per_longest = 1 / std::sqrt(std::max(std::max(square(0), square(1)), square(2)));
        const Vec3d normal = area_normal(p);
        const double length = vec::length(normal);
        const Vec3d unit_normal = vec::times(normal, 1 / length);
        const Vec3d turn = vec::times(unit_normal, per_longest);
        set_plane(0, unit_normal, p[0]);
        set_plane(1, vec::cross(turn, edges[0]), p[1]);
        set_plane(2, vec::cross(turn, edges[1]), p[2]);
        set_plane(3, vec::cross(turn, edges[2]), p[0]);
        relative_area[i] = length * per_longest * per_longest;
    }

    constexpr double sliver_area = 0x1p-24;  // See `Leaf`.
    for (std::size_t i = 0; i < leaf_width; ++i) {
        if (faces[i] == no_id) {
            fill_record(leaf, i, std::numeric_limits<float>::quiet_NaN());
        } else if (relative_area[i] < sliver_area) {
            fill_record(leaf, i, 0);
        }
    }
    return leaf;
}

}  // namespace

void write_records(const MeshView& mesh, Tree& tree) {
    // Leaves visit the mesh's arrays in no order, so fetch indices two steps ahead, and vertices one.
    constexpr std::size_t step = 4;
    const auto faces_of = [&](std::size_t leaf) {
        return LeafFaces(&tree.faces[leaf_width * std::min(leaf, tree.leaves - 1)], leaf_width);
    };
    const auto indices_of = [&](std::uint32_t face) {
        return mesh.indices.subspan(face != no_id ? std::size_t{3} * face : 0, 3);
    };
    for_each_chunk(tree.faces.size(), [&](std::size_t /*chunk*/, std::size_t begin, std::size_t end) {
        for (std::size_t leaf = begin / leaf_width; leaf < end / leaf_width; ++leaf) {
            for (std::size_t i = 0; i < leaf_width; ++i) {
                __builtin_prefetch(indices_of(faces_of(leaf + 2 * step)[i]).data());
                for (const std::size_t vertex : indices_of(faces_of(leaf + step)[i])) {
                    __builtin_prefetch(&mesh.positions[3 * vertex]);
                }
            }
            tree.blocks[leaf].leaf = make_leaf_block(mesh, faces_of(leaf), tree.centre);
        }
    });
}

}  // namespace raykiln::accel::builder
