#include "raykiln/renderer/studio.h"

#include <algorithm>
#include <array>

#include "raykiln/scene/placement.h"

namespace raykiln {
namespace {

/// The sky is the backdrop too. It is dark enough for the default grey to stand out against it.
constexpr float studio_sky_radiance = 0.16F;

struct StudioLamp {
    /// Where the lamp stands: to the camera's right, above it, and behind it.
    std::array<double, 3> place;
    float irradiance;
    float diameter_degrees;
};

/// Key, fill and rim. Together with the sky, they bring a white surface that faces the key to about 1.
constexpr std::array<StudioLamp, 3> studio_lamps{{
    {.place = {-0.6, 0.6, 0.55}, .irradiance = 2.6F, .diameter_degrees = 30},
    {.place = {0.75, -0.05, 0.65}, .irradiance = 0.7F, .diameter_degrees = 60},
    {.place = {0.5, 0.7, -0.5}, .irradiance = 1.4F, .diameter_degrees = 30},
}};

bool has_emitting_face(const Scene& scene, const Mesh& mesh) {
    return std::any_of(mesh.materials.begin(), mesh.materials.end(), [&](std::uint32_t material) {
        return scene.materials[material].emission.factor != Rgb(0);
    });
}

bool is_backdrop(const Light& light) {
    const auto* environment = std::get_if<EnvironmentLight>(&light);
    return environment != nullptr && environment->backdrop;
}

}  // namespace

bool has_lighting(const Scene& scene) {
    if (!std::ranges::all_of(place_lights(scene), is_backdrop)) {
        return true;
    }
    if (scene.emitters_are_decoration) {
        return false;
    }
    std::vector<bool> seen(scene.meshes.size());
    for (const MeshInstance& instance : place_meshes(scene)) {
        if (!seen[instance.mesh] && has_emitting_face(scene, scene.meshes[instance.mesh])) {
            return true;
        }
        seen[instance.mesh] = true;
    }
    return false;
}

void add_studio_lights(Scene& scene, const Camera& camera) {
    const V3d back = (V3d(camera.eye) - V3d(camera.look_at)).normalized();
    const V3d right = V3d(camera.up).cross(back).normalized();
    const V3d above = back.cross(right);

    scene.root.lights.emplace_back(AmbientLight{.radiance = Rgb(studio_sky_radiance)});
    for (const StudioLamp& lamp : studio_lamps) {
        const V3d toward_lamp = lamp.place[0] * right + lamp.place[1] * above + lamp.place[2] * back;
        scene.root.lights.emplace_back(SunLight{.irradiance = Rgb(lamp.irradiance),
                                                .direction = V3f(-toward_lamp),
                                                .diameter_degrees = lamp.diameter_degrees});
    }
}

void set_environment(Scene& scene, EnvironmentLight environment, UpAxis up_axis) {
    const auto remove_skies = [](Group& group) {
        std::erase_if(group.lights, [](const Light& light) {
            return std::holds_alternative<AmbientLight>(light) ||
                   std::holds_alternative<EnvironmentLight>(light);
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
