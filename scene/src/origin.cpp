#include "raykiln/scene/internal/origin.h"

#include <algorithm>
#include <vector>

#include "raykiln/scene/internal/limits.h"
#include "raykiln/scene/internal/walk.h"
#include "raykiln/scene/placement.h"

namespace raykiln {
namespace {

/// About how many points have a say.
constexpr std::size_t points_polled = 4096;

/// At this many times its size from zero, a model has lost three or four of a float's 24 bits.
constexpr double far_in_sizes = 16;

double median_of(std::vector<double>& values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

}  // namespace

V3d local_origin(std::span<const V3d> points) {
    std::vector<V3d> polled;
    for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / points_polled) {
        if (is_within_range(points[i])) {
            polled.push_back(points[i]);
        }
    }
    if (polled.empty()) {
        return V3d(0);
    }
    std::vector<double> values(polled.size());
    V3d middle;
    for (int axis = 0; axis < 3; ++axis) {
        std::ranges::transform(polled, values.begin(), [&](const V3d& point) { return point[axis]; });
        middle[axis] = median_of(values);
    }
    std::ranges::transform(polled, values.begin(),
                           [&](const V3d& point) { return (point - middle).length(); });
    const double size = 2 * median_of(values);
    return middle.length() > far_in_sizes * size ? V3d(V3f(middle)) : V3d(0);
}

V3d local_origin(const Scene& scene) {
    const std::uint64_t stride = 1 + 3 * placed_triangle_count(scene) / points_polled;
    std::vector<V3d> corners;
    std::uint64_t face = 0;
    for_each_placed_mesh(scene, [&](std::uint32_t number, const M44d& world_from_mesh) {
        const Mesh& mesh = scene.meshes[number];
        for (; face < mesh.triangles.size(); face += stride) {
            for (const std::uint32_t vertex : mesh.triangles[face]) {
                corners.push_back(V3d(mesh.positions[vertex]) * world_from_mesh);
            }
        }
        face -= mesh.triangles.size();
    });
    return local_origin(corners);
}

}  // namespace raykiln
