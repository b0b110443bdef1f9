#include "mesh/t_junctions.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "raykiln/accel/bvh.h"
#include "support/catch.h"

namespace raykiln::test {
namespace {

/// Polygons that share no vertex.
struct Patchwork {
    std::vector<V3f> positions;
    std::vector<io::Outline> polygons;

    void add(const std::vector<V3d>& corners) {
        io::Outline& outline = polygons.emplace_back();
        for (const V3d& corner : corners) {
            outline.push_back(static_cast<std::uint32_t>(positions.size()));
            positions.emplace_back(corner);
        }
    }

    std::size_t close(double slack, Warnings& warnings) {
        io::Report report("patchwork", warnings);
        return io::close_t_junctions(positions, polygons, slack, report);
    }

    [[nodiscard]] Mesh filled(Warnings& warnings) const {
        io::Report report("patchwork", warnings);
        Mesh mesh{.positions = positions};
        for (const io::Outline& polygon : polygons) {
            io::add_seamed_polygon(mesh, polygon, 0, report);
        }
        return mesh;
    }
};

/// Cuts a quadrilateral in two at random, again and again, as a BSP compiler would.
void add_cut_up(Patchwork& patchwork, const std::vector<V3d>& q, int depth, std::mt19937& random) {
    if (depth == 0) {
        patchwork.add(q);
        return;
    }
    const auto between = [&](const V3d& a, const V3d& b) {
        return a + (b - a) * (static_cast<double>(2 + random() % 3) / 6);
    };
    const V3d from = between(q[0], q[1]);
    const V3d to = between(q[2], q[3]);
    add_cut_up(patchwork, {from, to, q[3], q[0]}, depth - 1, random);
    add_cut_up(patchwork, {q[1], q[2], to, from}, depth - 1, random);
}

Patchwork cut_up_cube(const M44d& world_from_cube, int depth) {
    Patchwork patchwork;
    std::mt19937 random(1);
    for (int side = 0; side < 6; ++side) {
        std::vector<V3d> corners;
        for (const V2i& corner : {V2i(-1, -1), V2i(1, -1), V2i(1, 1), V2i(-1, 1)}) {
            V3d p(side < 3 ? 1 : -1);
            p[(side + 1) % 3] *= corner.x;
            p[(side + 2) % 3] = corner.y;
            corners.push_back(p * world_from_cube);
        }
        add_cut_up(patchwork, corners, depth, random);
    }
    return patchwork;
}

/// Of rays from `origin` at the corners of all triangles, and at points on their edges.
std::ptrdiff_t escapes_at_seams(const Mesh& mesh, const V3f& origin) {
    std::vector<accel::Ray> rays;
    for (const Triangle& triangle : mesh.triangles) {
        for (std::size_t i = 0; i < 3; ++i) {
            const V3d a(mesh.positions[triangle[i]]);
            const V3d b(mesh.positions[triangle[(i + 1) % 3]]);
            for (const double share : {0.0, 0.21, 0.5, 0.67}) {
                const V3f d(a + (b - a) * share - V3d(origin));
                rays.push_back({.origin = {origin.x, origin.y, origin.z}, .direction = {d.x, d.y, d.z}});
            }
        }
    }
    const accel::Bvh bvh({&mesh.positions[0].x, 3 * mesh.positions.size()},
                         {mesh.triangles[0].data(), 3 * mesh.triangles.size()});
    std::vector<std::uint8_t> blocked(rays.size());
    bvh.occluded(rays, blocked);
    return std::count(blocked.begin(), blocked.end(), 0);
}

TEST_CASE("No ray escapes at closed seams, at any scale or distance", "[t_junctions]") {
    for (const auto& [size, offset] : {std::pair(1.0, 0.0), {1e-9, 0.0}, {1e9, 0.0}, {1.0, 300.0}}) {
        CAPTURE(size, offset);
        const M44d world_from_cube = M44d().setEulerAngles(V3d(0.3, 0.5, 0.7)) * M44d().setScale(size) *
                                     M44d().setTranslation(V3d(offset));
        const V3f inside(V3d(0.1, 0.2, -0.3) * world_from_cube);
        Patchwork cube = cut_up_cube(world_from_cube, 5);
        Warnings warnings;
        CHECK(escapes_at_seams(cube.filled(warnings), inside) > 0);

        CHECK(cube.close(0, warnings) > 0);
        const Mesh mesh = cube.filled(warnings);
        CHECK(escapes_at_seams(mesh, inside) == 0);
        CHECK(warnings.lines().empty());
        CHECK(cube.close(0, warnings) == 0);

        // A sliver along a seam would face anywhere.
        const M44d cube_from_world = world_from_cube.inverse();
        double worst_alignment = 1;
        for (const Triangle& triangle : mesh.triangles) {
            const auto corner = [&](std::size_t i) {
                return V3d(mesh.positions[triangle[i]]) * cube_from_world;
            };
            const V3d normal = (corner(1) - corner(0)).cross(corner(2) - corner(0)).normalized();
            worst_alignment = std::min(worst_alignment, normal.dot(corner(0)));
        }
        CHECK(worst_alignment > 0.95);
    }
}

TEST_CASE("Only vertices within the slack join an edge", "[t_junctions]") {
    Patchwork patchwork;
    patchwork.add({{0, 0, 0}, {4, 0, 0}, {0, 4, 0}});
    patchwork.add({{3, -0.009, 0}, {1, 0, 0.009}, {2, -0.011, 0}});
    patchwork.add({{4, 0, 0.005}, {4.005, 0, 0}, {5, 5, 0}, {9, 0, 0}});
    patchwork.add({{2, 0, 0}, {NAN, 0, 0}, {1, 1, 1}});
    Warnings warnings;
    patchwork.close(0.01, warnings);
    CHECK(patchwork.polygons[0] == io::Outline{0, 4, 3, 1, 2});
    CHECK(patchwork.polygons[2] == io::Outline{1, 8, 9});
    CHECK(patchwork.polygons[3] == io::Outline{10, 11, 12});
}

TEST_CASE("Many polygons are closed, and endless overlaps are given up", "[t_junctions]") {
    Warnings warnings;
    CHECK(cut_up_cube(M44d(), 12).close(0, warnings) > 20'000);
    CHECK(warnings.lines().empty());

    Patchwork overlapping;
    for (int i = 0; i < 5000; ++i) {
        overlapping.add({{1.0 * i, 0, 0}, {i + 5000.0, 0, 0}, {0, 1e4, 0}});
    }
    CHECK(overlapping.close(0, warnings) <= 4 * overlapping.positions.size());
    CHECK(warnings.lines().size() == 1);
}

TEST_CASE("A concave outline is not filled as if it were convex", "[t_junctions]") {
    Patchwork patchwork;
    patchwork.add({{0, 0, 0}, {2, 5, 0}, {4, 0, 0}, {2, 6, 0}});
    Warnings warnings;
    const Mesh mesh = patchwork.filled(warnings);
    float area = 0;
    for (const auto& [a, b, c] : mesh.triangles) {
        area +=
            (mesh.positions[b] - mesh.positions[a]).cross(mesh.positions[c] - mesh.positions[a]).length() / 2;
    }
    CHECK(area == 2);
}

}  // namespace
}  // namespace raykiln::test
