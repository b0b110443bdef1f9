#include <fmt/format.h>

#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "bsp_info.h"
#include "commands.h"
#include "raykiln/io/internal/messages.h"
#include "raykiln/io/scene_file.h"
#include "raykiln/scene/placement.h"

namespace raykiln::cli {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json vector_json(const Imath::Vec3<T>& v) {
    return {v.x, v.y, v.z};
}

Json optional_json(const std::optional<float>& value) { return value ? Json(*value) : Json(); }

Json camera_json(const Camera& camera) {
    return {{"name", camera.name},
            {"eye", vector_json(camera.eye)},
            {"look_at", vector_json(camera.look_at)},
            {"up", vector_json(camera.up)},
            {"fov", camera.ortho_height ? Json() : Json(camera.fov_degrees)},
            {"ortho", optional_json(camera.ortho_height)},
            {"aspect", camera.aspect},
            {"lens_radius", camera.lens_radius},
            {"focus", optional_json(camera.focus_distance)},
            {"exposure", camera.exposure_stops}};
}

std::string_view light_type(const Light& light) {
    constexpr std::array<std::string_view, 5> names{"ambient", "sun", "point", "spot", "environment"};
    static_assert(names.size() == std::variant_size_v<Light>);
    const auto* sun = std::get_if<SunLight>(&light);
    return sun != nullptr && sun->diameter_degrees == 0 ? "directional" : names[light.index()];
}

Json light_fields(const AmbientLight& light) { return {{"radiance", vector_json(light.radiance)}}; }

Json light_fields(const SunLight& light) {
    return {{"irradiance", vector_json(light.irradiance)},
            {"direction", vector_json(light.direction)},
            {"diameter", light.diameter_degrees}};
}

Json light_fields(const PointLight& light) {
    return {{"intensity", vector_json(light.intensity)}, {"position", vector_json(light.position)}};
}

Json light_fields(const SpotLight& light) {
    return {{"intensity", vector_json(light.intensity)},
            {"position", vector_json(light.position)},
            {"direction", vector_json(light.direction)},
            {"inner", light.inner_degrees},
            {"outer", light.outer_degrees}};
}

Json light_fields(const EnvironmentLight& light) {
    return {{"image", light.path}, {"scale", vector_json(light.scale)}};
}

std::string scene_json(const Scene& scene, const Json& bsp, const Warnings& warnings) {
    const Box3d bounds = placed_bounds(scene);
    Json info{{"format", scene.format},
              {"triangles", placed_triangle_count(scene)},
              {"bounds", bounds.isEmpty()
                             ? Json()
                             : Json{{"min", vector_json(bounds.min)}, {"max", vector_json(bounds.max)}}},
              {"area", placed_area(scene)},
              {"cameras", Json::array()},
              {"lights", Json::array()},
              {"warnings", warnings.lines()}};
    for (const Camera& camera : scene.cameras) {
        info["cameras"].push_back(camera_json(camera));
    }
    for (const Light& light : place_lights(scene)) {
        Json entry{{"type", light_type(light)}};
        entry.update(std::visit([](const auto& kind) { return light_fields(kind); }, light));
        info["lights"].push_back(std::move(entry));
    }
    info.update(bsp);
    // Names in files are any bytes, but JSON is Unicode.
    return info.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

/// As the camera options take it.
template <class T>
std::string vector_text(const Imath::Vec3<T>& v) {
    return fmt::format("{:.7g},{:.7g},{:.7g}", v.x, v.y, v.z);
}

std::string camera_text(const Camera& camera) {
    std::string text = camera.name.empty() ? "" : fmt::format("\"{}\" ", printable(camera.name));
    text += fmt::format("--eye {} --look-at {} --up {} ", vector_text(camera.eye),
                        vector_text(camera.look_at), vector_text(camera.up));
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
    const Box3d bounds = placed_bounds(scene);
    row("format", scene.format);
    row("triangles", placed_triangle_count(scene));
    row("bounds", bounds.isEmpty() ? "none" : vector_text(bounds.min) + " to " + vector_text(bounds.max));
    row("area", fmt::format("{:.7g}", placed_area(scene)));
    row("cameras", scene.cameras.size());
    for (std::size_t i = 0; i < scene.cameras.size(); ++i) {
        row(fmt::format("  {}", i), camera_text(scene.cameras[i]));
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
