#include "raykiln/renderer/studio.h"

#include <algorithm>
#include <functional>
#include <memory>

#include "lights/studio_lights.h"
#include "raykiln/scene/internal/check.h"
#include "raykiln/scene/internal/walk.h"

namespace raykiln {
namespace {

bool is_environment(const Light& light) { return std::holds_alternative<EnvironmentLight>(light); }

bool has_emitting_face(const Scene& scene, const Mesh& mesh) {
    check_part(mesh, scene);
    return std::ranges::any_of(mesh.materials, [&](std::uint32_t material) {
        return scene.materials[material].emission.factor != Rgb(0);
    });
}

bool is_backdrop(const Light& light) { return is_environment(light) && !is_lighting_environment(light); }

}  // namespace

bool has_lighting(const Scene& scene) {
    if (places_light(scene, std::not_fn(is_backdrop))) {
        return true;
    }
    if (scene.emitters_are_decoration) {
        return false;
    }
    const std::vector<std::uint32_t> uses = count_mesh_uses(scene);
    for (std::size_t i = 0; i < uses.size(); ++i) {
        if (uses[i] > 0 && has_emitting_face(scene, scene.meshes[i])) {
            return true;
        }
    }
    return false;
}

void add_studio_lights(Scene& scene, const Camera& camera) {
    if (places_light(scene, is_lighting_environment)) {
        std::ranges::copy(studio_lamps(camera), std::back_inserter(scene.root.lights));
    } else {
        scene.root.lights.emplace_back(
            studio_environment(camera, std::make_shared<const Image>(studio_image(view_radius(camera)))));
    }
}

void set_environment(Scene& scene, EnvironmentLight environment, UpAxis up_axis) {
    const auto remove_skies = [](Group& group) {
        std::erase_if(group.lights, [](const Light& light) {
            return std::holds_alternative<AmbientLight>(light) || is_environment(light);
        });
    };
    std::for_each(scene.groups.begin(), scene.groups.end(), remove_skies);
    remove_skies(scene.root);
    if (up_axis == UpAxis::z) {
        environment.parent_from_light *= M33f(1, 0, 0, 0, 0, 1, 0, -1, 0);
    }
    scene.root.lights.emplace_back(std::move(environment));
}

}  // namespace raykiln
