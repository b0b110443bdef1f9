#include <fmt/format.h>

#include <cmath>
#include <map>

#include "bsp_info.h"
#include "commands.h"
#include "raykiln/io/internal/messages.h"
#include "raykiln/scene/placement.h"
#include "scene_facts.h"
#include "scene_json.h"
#include "tidy_numbers.h"

namespace raykiln::cli {
namespace {

using Json = nlohmann::ordered_json;

/// As the camera options take it.
std::string vector_text(const V3d& v) { return fmt::format("{},{},{}", v.x, v.y, v.z); }

std::string camera_text(const Camera& camera) {
    std::string text = camera.name.empty() ? "" : fmt::format("\"{}\" ", printable(camera.name));
    text += fmt::format("--eye {} --look-at {} --up {} ", vector_text(tidy(camera.eye)),
                        vector_text(tidy(camera.look_at)), vector_text(tidy(camera.up)));
    text += camera.ortho_height ? fmt::format("--ortho {}", *camera.ortho_height)
                                : fmt::format("--fov {}", camera.fov_degrees);
    if (camera.lens_radius > 0) {
        text += fmt::format(" --lens-radius {}", camera.lens_radius);
    }
    if (camera.focus_distance) {
        text += fmt::format(" --focus {}", *camera.focus_distance);
    }
    return text;
}

/// Each key on a line of its own, indented under its object's.
std::string nested_text(const Json& object, std::size_t indent) {
    std::string text;
    for (const auto& [key, value] : object.items()) {
        const std::string label = std::string(indent, ' ') + key;
        text += value.is_object() ? label + '\n' + nested_text(value, indent + 2)
                                  : fmt::format("{:<22} {}\n", label, value.dump());
    }
    return text;
}

std::string scene_text(const Scene& scene, const Json& bsp, const Warnings& warnings) {
    std::string text;
    const auto row = [&](const std::string& label, const auto& value) {
        text += fmt::format("{:<14} {}\n", label, value);
    };
    const Box3d bounds = tidy_bounds(scene);
    row("format", scene.format);
    row("triangles", placed_triangle_count(scene));
    row("bounds", bounds.isEmpty() ? "none" : vector_text(bounds.min) + " to " + vector_text(bounds.max));
    row("area", fmt::format("{:.7g}", placed_area(scene)));
    row("meshes", scene.meshes.size());
    row("nodes", nodes_of(scene).size());
    row("materials", scene.materials.size());
    row("cameras", scene.cameras.size());
    for (std::size_t i = 0; i < scene.cameras.size(); ++i) {
        row(fmt::format("  {}", i), camera_text(scene.cameras[i]));
        if (const Camera& camera = scene.cameras[i]; camera.near_clip > 0 || std::isfinite(camera.far_clip)) {
            row("", fmt::format("sees depths from {} to {}", camera.near_clip, camera.far_clip));
        }
    }
    const std::vector<Light> lights = place_lights(scene);
    row("lights", lights.size());
    std::map<std::string_view, std::size_t> counts;
    for (const Light& light : lights) {
        ++counts[light_type(light)];
    }
    for (const auto& [type, count] : counts) {
        row(fmt::format("  {}", type), count);
    }
    for (std::size_t i = 0; i < scene.variants.size(); ++i) {
        row(fmt::format("variant {}", i), fmt::format("\"{}\"", printable(scene.variants[i])));
    }
    for (std::size_t i = 0; i < scene.animations.size(); ++i) {
        const auto& [name, seconds] = scene.animations[i];
        row(fmt::format("animation {}", i), fmt::format("\"{}\", {:.4g} s", printable(name), seconds));
    }
    if (scene.fog) {
        row("fog", fmt::format("absorption {}, scattering {}, anisotropy {}",
                               vector_text(tidy(scene.fog->absorption)),
                               vector_text(tidy(scene.fog->scattering)), scene.fog->anisotropy));
    }
    text += nested_text(bsp, 0);
    row("warnings", warnings.lines().size());
    return text;
}

}  // namespace

ExitCode run(const InfoCommand& command, const Console& console) {
    Warnings warnings;
    const Scene scene = read_scene(command.scene, warnings, command.reading);
    const Json bsp = bsp_info(scene, command);
    console.out << (command.json ? scene_json(scene, bsp, warnings) : scene_text(scene, bsp, warnings));
    console.warn(warnings, command.scene, command.strict);
    return ExitCode::done;
}

}  // namespace raykiln::cli
