#include "raykiln/scene/internal/origin.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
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

/// Three for each of some placed triangles, evenly spread. Movable ones count only if there are no others, so
/// that moving one does not move the origin of the rest.
std::vector<V3d> poll_corners(const Scene& scene) {
    std::array<std::uint64_t, 2> fixed_and_movable{};
    for_each_placed_mesh(scene, [&](const MeshInstance& instance) {
        fixed_and_movable[instance.movable ? 1 : 0] += scene.meshes[instance.mesh].triangles.size();
    });
    const bool polls_movable = fixed_and_movable[0] == 0;
    const std::uint64_t stride = 1 + 3 * fixed_and_movable[polls_movable ? 1 : 0] / points_polled;
    std::vector<V3d> corners;
    std::uint64_t face = 0;
    for_each_placed_mesh(scene, [&](const MeshInstance& instance) {
        if (instance.movable != polls_movable) {
            return;
        }
        const Mesh& mesh = scene.meshes[instance.mesh];
        for (; face < mesh.triangles.size(); face += stride) {
            for (const std::uint32_t vertex : mesh.triangles[face]) {
                corners.push_back(V3d(mesh.positions[vertex]) * instance.world_from_mesh);
            }
        }
        face -= mesh.triangles.size();
    });
    return corners;
}

/// The lower quartile of the triangles' perimeters.
double small_triangle_size(const Scene& scene) {
    const std::vector<V3d> p = poll_corners(scene);
    std::vector<double> sizes;
    for (std::size_t i = 0; i < p.size(); i += 3) {
        sizes.push_back((p[i] - p[i + 1]).length() + (p[i + 1] - p[i + 2]).length() +
                        (p[i + 2] - p[i]).length());
    }
    std::ranges::sort(sizes);
    return sizes.empty() ? 0 : sizes[sizes.size() / 4];
}

template <class Visit>
void for_each_remainder(Group& group, const Visit& visit) {
    for (Placement& placement : group.placements) {
        visit(placement.translation_remainder);
    }
    for (Light& light : group.lights) {
        if (auto* point = std::get_if<PointLight>(&light)) {
            visit(point->position_remainder);
        } else if (auto* spot = std::get_if<SpotLight>(&light)) {
            visit(spot->position_remainder);
        }
    }
}

}  // namespace

V3d snap_to_grid(const V3d& point, double size) {
    if (!(size > 0)) {
        return V3f(point);
    }
    const double step = std::ldexp(2, std::ilogb(size));
    return V3f(V3d(std::round(point.x / step), std::round(point.y / step), std::round(point.z / step)) *
               step);
}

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
    return middle.length() > far_in_sizes * size ? snap_to_grid(middle, size) : V3d(0);
}

V3d local_origin(const Scene& scene) { return local_origin(poll_corners(scene)); }

void drop_negligible_remainders(Scene& scene) {
    constexpr double negligible_share = 0x1p-12;
    std::optional<double> negligible;
    const auto drop = [&](V3f& remainder) {
        if (remainder != V3f(0)) {
            negligible = negligible ? *negligible : negligible_share * small_triangle_size(scene);
            remainder = remainder.length() <= *negligible ? V3f(0) : remainder;
        }
    };
    for_each_remainder(scene.root, drop);
    for (Group& group : scene.groups) {
        for_each_remainder(group, drop);
    }
}

}  // namespace raykiln
