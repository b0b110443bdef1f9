#include "build/records.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "build/triangle.h"

namespace raykiln::accel::build {
namespace {

using Record = std::array<std::array<float, 4>, 4>;

Record make_record(const Triangle& p, const Vec3d& centre) {
    const std::array edges{difference(p[2], p[1]), difference(p[0], p[2]), difference(p[1], p[0])};
    const double longest2 =
        std::max({dot(edges[0], edges[0]), dot(edges[1], edges[1]), dot(edges[2], edges[2])});
    const Vec3d normal = area_normal(p);
    const double length = std::sqrt(dot(normal, normal));
    if (length < 0x1p-24 * longest2) {
        return {};
    }
    const auto plane = [&](const Vec3d& v, const Vec3d& corner) {
        return std::array{static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2]),
                          static_cast<float>(dot(v, difference(corner, centre)))};
    };
    const Vec3d unit = scaled(normal, 1 / length);
    const Vec3d turn = scaled(unit, 1 / std::sqrt(longest2));
    return {plane(unit, p[0]), plane(cross(turn, edges[0]), p[1]), plane(cross(turn, edges[1]), p[2]),
            plane(cross(turn, edges[2]), p[0])};
}

}  // namespace

void write_records(const MeshView& mesh, const std::array<std::uint32_t, leaf_width>& faces,
                   const Vec3& centre, Leaf& leaf) {
    for (std::size_t i = 0; i < leaf_width; ++i) {
        const bool used = faces[i] != no_id;
        const Record record = used ? make_record(triangle_of(mesh, faces[i]), to_double(centre)) : Record{};
        for (std::size_t plane = 0; plane < 4; ++plane) {
            for (std::size_t row = 0; row < 4; ++row) {
                leaf.rows[row][4 * plane + i] =
                    used ? record[plane][row] : std::numeric_limits<float>::quiet_NaN();
            }
        }
    }
}

}  // namespace raykiln::accel::build
