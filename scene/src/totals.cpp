#include "totals.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/internal/check.h"
#include "raykiln/scene/internal/limits.h"

namespace raykiln {
namespace {

Totals count_group(const Scene& scene, const Group& group, std::span<const Totals> earlier) {
    const auto is_sun = [](const Light& light) { return std::holds_alternative<SunLight>(light); };
    Totals totals{.meshes = static_cast<double>(group.meshes.size()),
                  .lights = static_cast<double>(group.lights.size()),
                  .suns = static_cast<double>(std::ranges::count_if(group.lights, is_sun))};
    for (const std::uint32_t mesh : group.meshes) {
        if (mesh >= scene.meshes.size()) {
            throw Error(fmt::format("a group holds mesh {}, which does not exist", mesh));
        }
        totals.triangles += scene.meshes[mesh].triangles.size();
    }
    for (const Placement& placement : group.placements) {
        if (placement.group >= earlier.size()) {
            throw Error(fmt::format("group {} is placed before it is defined", placement.group));
        }
        const Totals& placed = earlier[placement.group];
        totals.groups += 1 + placed.groups;
        totals.meshes += placed.meshes;
        totals.lights += placed.lights;
        totals.suns += placed.suns;
        totals.depth = std::max(totals.depth, 1 + placed.depth);
        totals.triangles += placed.triangles;
    }
    return totals;
}

void check_placed_count(double count, std::uint64_t limit, std::string_view what) {
    if (count > static_cast<double>(limit)) {
        throw Error(fmt::format("the scene places more {} than the limit of {}", what, limit));
    }
}

}  // namespace

std::vector<Totals> checked_totals(const Scene& scene) {
    std::vector<Totals> totals;
    totals.reserve(scene.groups.size() + 1);
    for (const Group& group : scene.groups) {
        totals.push_back(count_group(scene, group, totals));
    }
    const Totals& all = totals.emplace_back(count_group(scene, scene.root, totals));
    check_placed_count(all.meshes, max_placed_objects, "meshes");
    check_placed_count(all.lights, max_placed_lights, "lights");
    check_placed_count(all.suns, max_placed_suns, "suns and directional lights");
    check_placed_count(all.groups, max_placed_groups, "instances");
    check_placed_count(all.depth, max_group_depth, "levels of nested instances");
    return totals;
}

void check_placements(const Scene& scene) { static_cast<void>(checked_totals(scene)); }

}  // namespace raykiln
