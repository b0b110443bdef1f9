#include "mesh/primitives.h"

#include <array>
#include <cmath>
#include <numbers>
#include <utility>

namespace raykiln::io {
namespace {

constexpr std::uint32_t segments_around = 48;

/// Counter-clockwise from -z, as seen from above. The last step gives the first's direction to the bit.
V3f direction_around_axis(std::uint32_t step) {
    const double angle = 2 * std::numbers::pi * (step % segments_around) / segments_around;
    return V3d(-std::sin(angle), 0, -std::cos(angle));
}

/// A point of an outline, from the bottom up, whose x is the distance from the axis.
struct OutlinePoint {
    V2f position;
    V2f normal;
    float v = 0;
};

/// Turns an outline about the axis. `uv_at` takes a position and the coordinates that run around and up.
template <class UvAt>
void add_revolved(Mesh& mesh, const std::vector<OutlinePoint>& outline, UvAt uv_at) {
    for (std::size_t ring = 0; ring < outline.size(); ++ring) {
        const auto& [position, normal, v] = outline[ring];
        for (std::uint32_t step = 0; step <= segments_around; ++step) {
            const auto vertex = static_cast<std::uint32_t>(mesh.positions.size());
            const V3f outward = direction_around_axis(step);
            mesh.positions.push_back(outward * position.x + V3f(0, position.y, 0));
            mesh.normals.push_back(outward * normal.x + V3f(0, normal.y, 0));
            mesh.uvs.push_back(
                uv_at(mesh.positions.back(), V2f(static_cast<float>(step) / segments_around, v)));
            const std::uint32_t below = vertex - segments_around - 1;
            if (ring > 0 && step > 0 && outline[ring - 1].position.x != 0) {
                mesh.triangles.push_back({below - 1, below, vertex});
            }
            if (ring > 0 && step > 0 && position.x != 0) {
                mesh.triangles.push_back({below - 1, vertex, vertex - 1});
            }
        }
    }
}

V2f wrapped_uv(const V3f& /*position*/, const V2f& around_and_up) { return around_and_up; }

}  // namespace

Mesh make_box(const V3f& size) {
    // Each face's normal, and the direction in which its image is upright.
    const auto faces = std::to_array<std::pair<V3f, V3f>>({{{0, 0, 1}, {0, 1, 0}},
                                                           {{0, 0, -1}, {0, 1, 0}},
                                                           {{1, 0, 0}, {0, 1, 0}},
                                                           {{-1, 0, 0}, {0, 1, 0}},
                                                           {{0, 1, 0}, {0, 0, -1}},
                                                           {{0, -1, 0}, {0, 0, 1}}});
    Mesh mesh;
    for (const auto& [normal, up] : faces) {
        const auto first = static_cast<std::uint32_t>(mesh.positions.size());
        for (const V2f& uv : {V2f(0, 0), V2f(1, 0), V2f(1, 1), V2f(0, 1)}) {
            mesh.positions.push_back((normal / 2 + up.cross(normal) * (uv.x - 0.5F) + up * (uv.y - 0.5F)) *
                                     size);
            mesh.normals.push_back(normal);
            mesh.uvs.push_back(uv);
        }
        mesh.triangles.push_back({first, first + 1, first + 2});
        mesh.triangles.push_back({first, first + 2, first + 3});
    }
    return mesh;
}

Mesh make_sphere(float radius) {
    constexpr int rings = segments_around / 2;
    std::vector<OutlinePoint> outline;
    for (int ring = 0; ring <= rings; ++ring) {
        const float v = static_cast<float>(ring) / rings;
        const float angle = v * std::numbers::pi_v<float>;
        const V2f normal(ring == rings ? 0 : std::sin(angle), -std::cos(angle));
        outline.push_back({normal * radius, normal, v});
    }
    Mesh mesh;
    add_revolved(mesh, outline, wrapped_uv);
    return mesh;
}

Mesh make_frustum(const Frustum& frustum) {
    const V2f bottom(frustum.bottom_radius, -frustum.height / 2);
    const V2f top(frustum.top_radius, frustum.height / 2);
    Mesh mesh;
    if (frustum.has_side) {
        const V2f normal(frustum.height, bottom.x - top.x);
        add_revolved(mesh, {{bottom, normal, 0}, {top, normal, 1}}, wrapped_uv);
    }
    if (frustum.has_bottom && bottom.x != 0) {
        add_revolved(
            mesh, {{{0, bottom.y}, {0, -1}}, {bottom, {0, -1}}},
            [&](const V3f& p, const V2f& /*uv*/) { return V2f(p.x, p.z) / (2 * bottom.x) + V2f(0.5F); });
    }
    if (frustum.has_top && top.x != 0) {
        add_revolved(mesh, {{top, {0, 1}}, {{0, top.y}, {0, 1}}}, [&](const V3f& p, const V2f& /*uv*/) {
            return V2f(p.x, -p.z) / (2 * top.x) + V2f(0.5F);
        });
    }
    return mesh;
}

}  // namespace raykiln::io
