#include "mesh/node_tree.h"

#include <random>

#include "support/catch.h"

namespace raykiln::test {
namespace {

TEST_CASE("A flat matrix gets an inverse and moves no point, and one without area is refused", "[nodes]") {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> any(-3, 3);
    const auto vector = [&] { return V3d{any(random), any(random), any(random)}; };
    for (int round = 0; round < 400; ++round) {
        const M44d before = round % 2 == 0 ? M44d() : M44d().setEulerAngles(vector());
        const M44d after = round % 4 < 2 ? M44d() : M44d().setEulerAngles(vector());
        const double size = std::pow(10, 3 * any(random));
        const auto scaled = [&](const V3d& scale) {
            const M44d matrix = before * M44d().setScale(scale * size) * after;
            return round % 8 < 4 ? matrix : M44d(M44f(matrix));
        };
        CAPTURE(round);
        CHECK(io::invertible_placement(scaled({1, -2, 0.01})) == scaled({1, -2, 0.01}));
        CHECK(!io::invertible_placement(scaled({0, 2, 0})));
        CHECK(!io::invertible_placement(scaled({0, 0, 0})));

        const M44d flat = scaled({1, 2, 0});
        const M44d thickened{M44f(io::invertible_placement(flat).value_or(M44d(0.0)))};
        const V3d point = vector();
        REQUIRE(thickened.determinant() > 0);
        CHECK((point * thickened - point * flat).length() < 1e-5 * size);
        // A normal that leans towards the lost axis becomes the plane's.
        const V3d normal = V3d(0.3, 0.4, 1) * before.transposed() * thickened.gjInverse().transposed();
        CHECK(normal.normalized().equalWithAbsError(V3d(0, 0, 1) * after, 1e-4));
    }
}

TEST_CASE("A camera far from the origin looks as deep as one near it", "[nodes]") {
    for (const V3d& place : {V3d(0), V3d(4e6, 5e6, 6e6)}) {
        CHECK(io::point_looked_at(place + V3d(0, 0, 5), {0, 0, -1}, {place - V3d(1), place + V3d(1)}) ==
              place);
    }
}

}  // namespace
}  // namespace raykiln::test
