#include "edited_scene.h"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>

#include "raykiln/scene/internal/check.h"
#include "raykiln/scene/placement.h"

namespace raykiln::python {
namespace {

std::uint64_t last_revision = 0;

void check_light(const Light& light) { check_part(Group{.lights = {light}}, {}); }

M44d shift_by(const V3d& offset) { return M44d().setTranslation(offset); }

/// Of a scene whose reader has only moved its meshes near zero, and placed them back.
std::optional<V3d> hidden_origin(const Scene& scene) {
    const std::vector<Placement>& placements = scene.root.placements;
    if (scene.format == "gltf" || scene.groups.size() != 1 || !scene.root.meshes.empty() ||
        placements.size() != 1 || !placements[0].name.empty() || placements[0].movable) {
        return std::nullopt;
    }
    const M44d matrix = exact_matrix(placements[0]);
    const bool is_shift = matrix != M44d() && matrix == shift_by(matrix.translation());
    return is_shift ? std::optional(matrix.translation()) : std::nullopt;
}

}  // namespace

EditedScene::EditedScene(Scene scene)
    : scene_(std::make_shared<Scene>(std::move(scene))), revision_(++last_revision) {
    list_parts(0, true, hidden_origin(*scene_));
}

Scene& EditedScene::edit() {
    if (scene_.use_count() > 1) {  // A render has yet to read it.
        scene_ = std::make_shared<Scene>(*scene_);
    }
    revision_ = ++last_revision;
    return *scene_;
}

/// Of the groups from `first_group` on, and perhaps of the root. Inside a group, only what has a name is a
/// node. The meshes of a group that is placed under a name are none, since they often have that name too.
void EditedScene::list_parts(std::uint32_t first_group, bool with_root, const std::optional<V3d>& origin) {
    std::vector<GroupNumber> numbers(with_root ? 1 : 0);
    for (std::uint32_t group = first_group; group < scene_->groups.size(); ++group) {
        numbers.emplace_back(group);
    }
    std::set<GroupNumber> placed_by_name;
    for (const GroupNumber& number : numbers) {
        for (const Placement& placement : group_of(*scene_, number).placements) {
            if (!placement.name.empty()) {
                placed_by_name.insert(placement.group);
            }
        }
    }
    for (const GroupNumber& number : numbers) {
        const Group& group = group_of(*scene_, number);
        const std::size_t first = placed_by_name.contains(number) ? group.meshes.size() : 0;
        const bool is_far = origin && number == first_group;
        const bool is_outermost = with_root && (origin ? is_far : !number);
        const V3d own_origin = is_far ? *origin : V3d(0);
        for (std::size_t i = first; i < group.meshes.size() + group.placements.size(); ++i) {
            nodes_.push_back({number, i, own_origin, own_origin});
            const std::string& name = node_name(nodes_.size() - 1);
            if (!is_outermost &&
                (name.empty() || (!with_root && name == scene_->root.placements.back().name))) {
                nodes_.pop_back();
            }
        }
        for (std::size_t i = 0; i < group.lights.size(); ++i) {
            lights_.emplace_back(Place{number, i});
        }
    }
}

std::size_t EditedScene::list_last_placement() {
    nodes_.push_back({std::nullopt, scene_->root.meshes.size() + scene_->root.placements.size() - 1});
    return nodes_.size() - 1;
}

std::size_t EditedScene::add_scene(const Scene& other, const M44d& world_from_other, std::string name,
                                   Warnings& warnings) {
    const auto first_group = static_cast<std::uint32_t>(scene_->groups.size());
    Scene copy = other;
    const std::optional<V3d> origin = hidden_origin(copy);
    raykiln::add_scene(edit(), std::move(copy), world_from_other, std::move(name), warnings);
    const std::size_t node = list_last_placement();
    list_parts(first_group, false, origin);
    return node;
}

std::size_t EditedScene::repeat_node(std::size_t node, const M44d& world_from_node, std::string name) {
    const V3d origin = nodes_.at(node).origin;
    Placement placement = checked_placement(0, shift_by(origin) * world_from_node, std::move(name));
    placement.group = make_placement_of(node).group;
    scene_->root.placements.push_back(std::move(placement));
    const std::size_t added = list_last_placement();
    nodes_[added].origin = origin;
    nodes_[added].matrix = world_from_node;
    return added;
}

const Placement* EditedScene::find_placement(std::size_t node) const {
    const std::size_t index = nodes_.at(node).index;
    const Group& group = group_of(*scene_, nodes_[node].group);
    return index < group.meshes.size() ? nullptr : &group.placements[index - group.meshes.size()];
}

Placement& EditedScene::make_placement_of(std::size_t node) {
    const bool is_mesh = find_placement(node) == nullptr;
    Scene& scene = edit();
    if (is_mesh) {
        const auto count = static_cast<std::uint32_t>(group_of(scene, nodes_[node].group).meshes.size());
        const std::uint32_t first = place_meshes_singly(scene, nodes_[node].group);
        const auto follow = [&](Place& place) {
            if (place.group && *place.group >= first) {
                *place.group += count;
            }
        };
        std::ranges::for_each(nodes_, follow);
        for (std::optional<Place>& light : lights_) {
            if (light) {
                follow(*light);
            }
        }
    }
    Group& group = group_of(scene, nodes_[node].group);
    return group.placements[nodes_[node].index - group.meshes.size()];
}

const std::string& EditedScene::node_name(std::size_t node) const {
    const Placement* const placement = find_placement(node);
    return placement != nullptr
               ? placement->name
               : scene_->meshes[group_of(*scene_, nodes_[node].group).meshes[nodes_[node].index]].name;
}

M44d EditedScene::node_matrix(std::size_t node) const {
    const Placement* const placement = find_placement(node);
    return nodes_[node].matrix.value_or(placement != nullptr ? exact_matrix(*placement) : M44d());
}

void EditedScene::move_node(std::size_t node, const M44d& parent_from_node) {
    Placement moved = checked_placement(
        0, shift_by(nodes_.at(node).origin) * parent_from_node * shift_by(-nodes_[node].group_origin),
        node_name(node));
    Placement& placement = make_placement_of(node);
    moved.group = placement.group;
    moved.movable = true;
    placement = std::move(moved);
    nodes_[node].matrix = parent_from_node;
}

std::vector<std::uint32_t> EditedScene::node_materials(std::size_t node) const {
    const Placement* const placement = find_placement(node);
    std::set<std::uint32_t> meshes;
    std::set<std::uint32_t> groups;
    if (placement != nullptr) {
        groups = {placement->group};
    } else {
        meshes = {group_of(*scene_, nodes_[node].group).meshes[nodes_[node].index]};
    }
    while (!groups.empty()) {  // A group places only those before it, so none comes twice.
        const Group& group = scene_->groups[groups.extract(std::prev(groups.end())).value()];
        meshes.insert(group.meshes.begin(), group.meshes.end());
        for (const Placement& inner : group.placements) {
            groups.insert(inner.group);
        }
    }
    std::set<std::uint32_t> materials;
    for (const std::uint32_t mesh : meshes) {
        materials.insert(scene_->meshes[mesh].materials.begin(), scene_->meshes[mesh].materials.end());
    }
    return {materials.begin(), materials.end()};
}

std::vector<std::size_t> EditedScene::light_numbers() const {
    std::vector<std::size_t> numbers;
    for (std::size_t i = 0; i < lights_.size(); ++i) {
        if (lights_[i]) {
            numbers.push_back(i);
        }
    }
    return numbers;
}

const EditedScene::Place& EditedScene::place_of_light(std::size_t number) const {
    if (!lights_.at(number)) {
        throw std::out_of_range("the light has been removed from its scene");
    }
    return *lights_[number];
}

const Light& EditedScene::light(std::size_t number) const {
    const Place& place = place_of_light(number);
    return group_of(*scene_, place.group).lights[place.index];
}

void EditedScene::set_light(std::size_t number, Light light) {
    const Place& place = place_of_light(number);
    check_light(light);
    group_of(edit(), place.group).lights[place.index] = std::move(light);
}

std::size_t EditedScene::add_light(Light light) {
    check_light(light);
    std::vector<Light>& lights = edit().root.lights;
    lights.push_back(std::move(light));
    lights_.emplace_back(Place{std::nullopt, lights.size() - 1});
    return lights_.size() - 1;
}

void EditedScene::remove_light(std::size_t number) {
    const Place place = place_of_light(number);
    std::vector<Light>& lights = group_of(edit(), place.group).lights;
    lights.erase(lights.begin() + static_cast<std::ptrdiff_t>(place.index));
    lights_[number].reset();
    for (std::optional<Place>& other : lights_) {
        if (other && other->group == place.group && other->index > place.index) {
            --other->index;
        }
    }
}

}  // namespace raykiln::python
