#include "scene_facts.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "raykiln/scene/placement.h"
#include "tidy_numbers.h"

namespace raykiln::cli {

double extent_of(const Box3d& bounds) { return bounds.size()[static_cast<int>(bounds.majorAxis())]; }

Box3d tidy_bounds(const Scene& scene) {
    const Box3d bounds = placed_bounds(scene);
    return bounds.isEmpty() ? bounds
                            : Box3d(tidy(bounds.min, extent_of(bounds)), tidy(bounds.max, extent_of(bounds)));
}

std::vector<const Placement*> nodes_of(const Scene& scene) {
    std::vector<const Placement*> nodes;
    std::vector<const Placement*> waiting;
    const auto enter = [&](const Group& group) {
        std::transform(group.placements.rbegin(), group.placements.rend(), std::back_inserter(waiting),
                       [](const Placement& node) { return &node; });
    };
    std::vector<bool> is_entered(scene.groups.size());
    for (enter(scene.root); !waiting.empty();) {
        const Placement* const node = nodes.emplace_back(waiting.back());
        waiting.pop_back();
        if (!is_entered[node->group]) {
            is_entered[node->group] = true;
            enter(scene.groups[node->group]);
        }
    }
    return nodes;
}

std::string_view light_type(const Light& light) {
    constexpr std::array<std::string_view, 5> names{"ambient", "sun", "point", "spot", "environment"};
    static_assert(names.size() == std::variant_size_v<Light>);
    const auto* sun = std::get_if<SunLight>(&light);
    return sun != nullptr && sun->diameter_degrees == 0 ? "directional" : names[light.index()];
}

}  // namespace raykiln::cli
