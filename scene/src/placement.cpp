#include "raykiln/scene/placement.h"

#include <cmath>
#include <span>
#include <string>

#include "raykiln/scene/diagnostics.h"
#include "walk.h"

namespace raykiln {
namespace {

/// What one placement of a group comes to. In doubles, which go to infinity where integers would wrap round.
struct Totals {
    double groups = 0;
    double meshes = 0;
    double lights = 0;
    /// Wraps round only in a scene that is past the limits.
    std::uint64_t triangles = 0;
};

Totals count_group(const Scene& scene, const Group& group, std::span<const Totals> earlier) {
    Totals totals{.meshes = static_cast<double>(group.meshes.size()),
                  .lights = static_cast<double>(group.lights.size())};
    for (const std::uint32_t mesh : group.meshes) {
        if (mesh >= scene.meshes.size()) {
            throw Error("a group holds mesh " + std::to_string(mesh) + ", which does not exist");
        }
        totals.triangles += scene.meshes[mesh].triangles.size();
    }
    for (const Placement& placement : group.placements) {
        if (placement.group >= earlier.size()) {
            throw Error("group " + std::to_string(placement.group) + " is placed before it is defined");
        }
        const Totals& placed = earlier[placement.group];
        totals.groups += 1 + placed.groups;
        totals.meshes += placed.meshes;
        totals.lights += placed.lights;
        totals.triangles += placed.triangles;
    }
    return totals;
}

void check_limit(double count, std::uint64_t limit, const std::string& what) {
    if (count > static_cast<double>(limit)) {
        throw Error("the scene places more " + what + " than the limit of " + std::to_string(limit));
    }
}

Totals checked_totals(const Scene& scene) {
    std::vector<Totals> groups;
    groups.reserve(scene.groups.size());
    for (const Group& group : scene.groups) {
        groups.push_back(count_group(scene, group, groups));
    }
    const Totals totals = count_group(scene, scene.root, groups);
    check_limit(totals.meshes, max_placed_objects, "meshes");
    check_limit(totals.lights, max_placed_objects, "lights");
    check_limit(totals.groups, max_placed_groups, "instances");
    return totals;
}

template <class Kind>
Light moved_light(Kind light, const M44d& world_from_group) {
    if constexpr (requires { light.position; }) {
        light.position = V3f(V3d(light.position) * world_from_group);
        if (!std::isfinite(V3d(light.position).length2())) {
            throw Error("an instance moves a light further than a float can hold");
        }
    }
    if constexpr (requires { light.direction; }) {
        V3d direction;
        world_from_group.multDirMatrix(V3d(light.direction), direction);
        light.direction = V3f(direction.normalized());  // Nested scales could take it out of a float's range.
        if (light.direction == V3f(0)) {
            throw Error("an instance shrinks the direction of a light to zero");
        }
    }
    if constexpr (requires { light.parent_from_light; }) {
        for (auto& row : light.parent_from_light.x) {
            V3d axis;
            world_from_group.multDirMatrix(V3d(row[0], row[1], row[2]), axis);
            V3f(axis.normalized()).getValue(row[0], row[1], row[2]);
        }
    }
    return light;
}

}  // namespace

void check_placements(const Scene& scene) { checked_totals(scene); }

std::vector<MeshInstance> place_meshes(const Scene& scene) {
    std::vector<MeshInstance> instances;
    instances.reserve(static_cast<std::size_t>(checked_totals(scene).meshes));
    for_each_placed_mesh(scene, [&](std::uint32_t mesh, const M44d& world_from_mesh) {
        instances.push_back({mesh, world_from_mesh});
    });
    return instances;
}

std::vector<Light> place_lights(const Scene& scene) {
    std::vector<Light> lights;
    lights.reserve(static_cast<std::size_t>(checked_totals(scene).lights));
    for_each_placed_group(scene, [&](const Group& group, const M44d& world_from_group) {
        for (const Light& light : group.lights) {
            lights.push_back(
                std::visit([&](auto kind) { return moved_light(kind, world_from_group); }, light));
        }
    });
    return lights;
}

std::uint64_t placed_triangle_count(const Scene& scene) { return checked_totals(scene).triangles; }

}  // namespace raykiln
