// A spinning lidar stands in a room, and watches a crate slide past.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

#include "raykiln/accel/bvh.h"

using namespace raykiln::accel;

namespace {

/// A cube with sides of 1 that stands on the origin, with z up.
Bvh make_cube() {
    const std::vector<float> corners{-.5, -.5, 0, .5, -.5, 0, -.5, .5, 0, .5, .5, 0,
                                     -.5, -.5, 1, .5, -.5, 1, -.5, .5, 1, .5, .5, 1};
    const std::vector<std::uint32_t> faces{0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                                           2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
    return {corners, faces};
}

Transform box(Vec3 size, float x, float y) {
    return {{{size[0], 0, 0, x}, {0, size[1], 0, y}, {0, 0, size[2], 0}}};
}

/// One turn of a scanner with 32 beams a degree apart, which fires every 0.2 degrees and sees 0.1 to 30 m.
std::vector<Ray> sweep(Vec3 position) {
    constexpr float degree = std::numbers::pi_v<float> / 180;
    std::vector<Ray> rays;
    for (int step = 0; step < 1800; ++step) {
        for (int beam = -16; beam < 16; ++beam) {
            const float azimuth = 0.2F * degree * static_cast<float>(step);
            const float elevation = degree * static_cast<float>(beam);
            const float level = std::cos(elevation);
            const Vec3 direction{level * std::cos(azimuth), level * std::sin(azimuth), std::sin(elevation)};
            rays.push_back({.origin = position, .t_min = 0.1F, .direction = direction, .t_max = 30});
        }
    }
    return rays;
}

}  // namespace

int main() {
    enum Object : std::uint32_t { room, pillar, crate };
    const Bvh cube = make_cube();
    std::vector<Instance> objects{
        {cube, box({12, 8, 3}, 0, 0)}, {cube, box({0.4F, 0.4F, 3}, 0.9F, 1.1F)}, {cube}};

    const std::vector<Ray> rays = sweep({0, 0, 0.6F});
    std::vector<Hit> hits(rays.size());
    for (int second = 0; second <= 4; ++second) {
        // Only the small tree over the instances is built anew.
        objects[crate].parent_from_object = box({1, 1, 1}, -3 + 1.5F * static_cast<float>(second), 2);
        Bvh(objects).intersect(rays, hits, {.coherent = true});

        int returns = 0;
        int from_crate = 0;
        float nearest = INFINITY;
        for (const Hit& hit : hits) {
            returns += hit ? 1 : 0;
            if (hit.instance == crate) {
                ++from_crate;
                nearest = std::min(nearest, hit.t);
            }
        }
        std::printf("%d s: %d returns, %4d from the crate, the nearest at %.2f m\n", second, returns,
                    from_crate, nearest);
    }
}
