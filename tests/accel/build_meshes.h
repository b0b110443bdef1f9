#pragma once

// Seeded meshes for the tests of the builder.

#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

#include "mesh_view.h"

namespace raykiln::accel::build_test {

struct Soup {
    std::vector<float> positions;
    std::vector<std::uint32_t> indices;

    void add(const Vec3& a, const Vec3& b, const Vec3& c) {
        for (const Vec3& corner : {a, b, c}) {
            indices.push_back(static_cast<std::uint32_t>(positions.size() / 3));
            positions.insert(positions.end(), corner.begin(), corner.end());
        }
    }

    [[nodiscard]] MeshView view() const { return {positions, indices, {}}; }
};

/// A point at most `reach` from `middle` along each axis.
inline Vec3 point_near(std::mt19937& random, const Vec3& middle, float reach) {
    std::uniform_real_distribution<float> offset(-1, 1);
    return {middle[0] + reach * offset(random), middle[1] + reach * offset(random),
            middle[2] + reach * offset(random)};
}

/// Small triangles in a cube, and among them a few that cross it, which spatial splits will cut.
inline Soup mixed_soup(std::size_t count, const Vec3& middle = {}, float size = 1) {
    std::mt19937 random(1);
    Soup soup;
    for (std::size_t i = 0; i < count; ++i) {
        const Vec3 place = point_near(random, middle, size / 2);
        const float reach = size / (i % 100 == 0 ? 2.0F : 100.0F);
        const Vec3 second = point_near(random, place, reach);
        soup.add(place, second, point_near(random, place, reach));
    }
    return soup;
}

}  // namespace raykiln::accel::build_test
