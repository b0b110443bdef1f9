#include "mesh/triangulate.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <random>

#include "support/catch.h"

namespace raykiln::test {
namespace {

using Outline = std::vector<V2f>;

Mesh filled(const std::vector<V3f>& positions, Warnings& warnings) {
    Mesh mesh{.positions = positions};
    std::vector<std::uint32_t> corners(positions.size());
    std::iota(corners.begin(), corners.end(), 0);
    io::Report report("polygon", warnings);
    io::add_polygon(mesh, corners, 0, report);
    return mesh;
}

/// Triangles that all face one way, and whose edges cancel down to the outline, tile it exactly.
void check_tiling(const Outline& counter_clockwise, int axis = 2, bool reversed = false,
                  bool allow_zero_area = false) {
    std::vector<V3f> positions;
    for (const V2f& p : counter_clockwise) {
        V3f& position = positions.emplace_back(0);
        position[(axis + 1) % 3] = p.x;
        position[(axis + 2) % 3] = reversed ? -p.y : p.y;
    }
    Warnings warnings;
    const Mesh mesh = filled(positions, warnings);
    REQUIRE(warnings.lines().empty());
    REQUIRE(mesh.triangles.size() == positions.size() - 2);

    std::map<std::pair<std::size_t, std::size_t>, int> edges;
    const auto add_edge = [&](std::size_t a, std::size_t b) { edges[std::minmax(a, b)] += a < b ? 1 : -1; };
    std::size_t badly_turned = 0;
    for (const auto& [a, b, c] : mesh.triangles) {
        const V3d normal =
            (V3d(positions[b]) - V3d(positions[a])).cross(V3d(positions[c]) - V3d(positions[a]));
        const double area = reversed ? -normal[axis] : normal[axis];
        badly_turned += area < 0 || (area == 0 && !allow_zero_area) ? 1 : 0;
        add_edge(a, b);
        add_edge(b, c);
        add_edge(c, a);
    }
    for (std::size_t i = 0; i < positions.size(); ++i) {
        add_edge((i + 1) % positions.size(), i);
    }
    REQUIRE(badly_turned == 0);
    REQUIRE(std::all_of(edges.begin(), edges.end(), [](const auto& edge) { return edge.second == 0; }));
}

V2f polar(double radius, double turns) {
    return {static_cast<float>(radius * std::cos(2 * std::numbers::pi * turns)),
            static_cast<float>(radius * std::sin(2 * std::numbers::pi * turns))};
}

TEST_CASE("Concave polygons are tiled from any corner, in any plane", "[triangulate]") {
    Outline outline =
        GENERATE(Outline{{0, 0}, {2, 1}, {0, 2}, {1, 1}}, Outline{{0, 0}, {1, 0}, {2, 0}, {1, 1}},
                 Outline{{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}},
                 Outline{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 1}, {3, 2}, {2, 2}, {0, 2}, {0, 1}});
    for (std::size_t start = 0; start < outline.size(); ++start) {
        std::rotate(outline.begin(), outline.begin() + 1, outline.end());
        for (int axis = 0; axis < 3; ++axis) {
            check_tiling(outline, axis, false);
            check_tiling(outline, axis, true);
        }
    }
}

TEST_CASE("Random skylines, full of corners in line, are tiled without slivers", "[triangulate]") {
    std::mt19937 random(1);
    for (int trial = 0; trial < 1000; ++trial) {
        Outline outline;
        for (int x = 0; x <= 12; ++x) {
            outline.emplace_back(x, -static_cast<int>(random() % 3));
        }
        for (int x = 12; x >= 0; --x) {
            outline.emplace_back(x, 1 + random() % 3);
        }
        CAPTURE(trial);
        check_tiling(outline);
    }
}

TEST_CASE("Holes, spikes and repeated corners are tiled", "[triangulate]") {
    Outline outline =
        GENERATE(Outline{{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}},
                 Outline{{0, 0}, {2, 0}, {2, 1}, {4, 1}, {2, 1}, {2, 2}, {0, 2}},
                 Outline{{0, 0}, {2, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 0}},
                 Outline{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {4, 0}});
    for (std::size_t start = 0; start < outline.size(); ++start) {
        std::rotate(outline.begin(), outline.begin() + 1, outline.end());
        CAPTURE(outline);
        check_tiling(outline, 2, false, true);
    }
}

TEST_CASE("Polygons with the most corners are tiled", "[triangulate]") {
    constexpr int count = 65'535;
    const std::string shape = GENERATE("star", "spiral", "comb");
    std::mt19937 random(1);
    Outline outline;
    for (int i = 0; i < count; ++i) {
        if (shape == "star") {
            outline.push_back(polar(std::uniform_real_distribution(0.1, 1.0)(random), double{1} * i / count));
        } else if (shape == "spiral") {
            const double turns = std::min(i, count - i) / 500.0;
            outline.push_back(polar(turns + (i <= count / 2 ? 1.5 : 1), turns));
        } else {
            outline.push_back(i == 0 ? V2f(0, -1)
                                     : V2f(static_cast<float>(count - i), i % 2 == 0 ? 1e4F : 0));
        }
    }
    CAPTURE(shape);
    check_tiling(outline);
}

TEST_CASE("A polygon whose ears would take quadratic time to find is given up", "[triangulate]") {
    // A comb along the diagonal, whose teeth lean so far that each runs close to the roots of all the others.
    constexpr int teeth = 20'000;
    std::vector<V3f> comb{{0, -1, 0}, {teeth, teeth - 2, 0}};
    for (int i = teeth; i > 0; --i) {
        const auto x = static_cast<float>(i);
        comb.insert(comb.end(), {{x, x, 0}, {x - teeth, x - teeth + 0.25F, 0}});
    }
    Warnings warnings;
    CHECK(filled(comb, warnings).triangles.size() == comb.size() - 2);
    CHECK(warnings.lines() ==
          std::vector<std::string>{
              "polygon: a polygon has too many long, thin spikes, so its filling may be wrong"});
}

TEST_CASE("A polygon that crosses itself gets a warning, but a twisted quad does not", "[triangulate]") {
    Warnings warnings;
    CHECK(filled({{0, 0, 0}, {1, 1, 0}, {1, 0, 0}, {0, 1, 0.1F}}, warnings).triangles.size() == 2);
    CHECK(warnings.lines().empty());
    CHECK(filled({{0, 0, 0}, {1, 1, 0}, {2, 0.5F, 0}, {1, 0, 0}, {0, 1, 0}}, warnings).triangles.size() == 3);
    CHECK(warnings.lines() ==
          std::vector<std::string>{"polygon: a polygon crosses itself, so its filling may be wrong"});
}

}  // namespace
}  // namespace raykiln::test
