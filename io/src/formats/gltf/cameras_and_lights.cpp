#include "formats/gltf/cameras_and_lights.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "conventions/clip_planes.h"
#include "mesh/node_tree.h"
#include "raykiln/scene/internal/limits.h"

namespace raykiln::io::gltf {
namespace {

constexpr double degrees_per_radian = 180 / std::numbers::pi;

V3d axis_of(const M44d& matrix, int axis) { return row_of(matrix, axis).normalized(); }

/// A number of the camera or light `owner`.
float within_range(const JsonValue& owner, double value, std::string_view what, float low, float high) {
    if (!(value >= low && value <= high)) {
        owner.fail(fmt::format("its {} is {}, but must be from {} to {}", what, value, low, high));
    }
    return static_cast<float>(value);
}

/// Its lengths are those of the world, since glTF takes the scale out of a camera's matrix.
void read_projection(const JsonValue& source, Camera& camera, Report& report) {
    const std::string_view type = source.required("type").text();
    if (type != "perspective" && type != "orthographic") {
        source.fail("unknown type " + quote(type));
    }
    const JsonValue projection = source.required(type);
    double aspect = projection["aspectRatio"].number();
    if (type == "orthographic") {
        const double half_height = projection.required("ymag").number();
        camera.ortho_height =
            within_range(source, 2 * std::abs(half_height), "height", 1 / max_coordinate, max_coordinate);
        aspect = std::abs(projection.required("xmag").number() / half_height);
    } else {
        camera.fov_degrees = within_range(source, projection.required("yfov").number() * degrees_per_radian,
                                          "field of view in degrees", min_fov_degrees, max_fov_degrees);
        aspect = aspect != 0 ? aspect : camera.aspect;
    }
    camera.aspect = within_range(source, aspect, "aspect ratio", 1 / max_aspect, max_aspect);
    set_clip_planes(camera, {projection["znear"].number(), projection["zfar"].number(camera.far_clip)},
                    report);
}

}  // namespace

Camera read_camera(const Document& document, int node, const M44d& world_from_node, const Box3d& subject,
                   Report& report) {
    const Node& owner = document.model().nodes[node];
    const JsonValue source = document.json()["cameras"].element(owner.camera);
    const V3d eye = world_from_node.translation();
    Camera camera{.name = source.name().empty() ? owner.name : std::string(source.name()),
                  .eye = eye,
                  .look_at = point_looked_at(eye, -axis_of(world_from_node, 2), subject),
                  .up = V3f(axis_of(world_from_node, 1))};
    if (!is_within_range(camera.look_at) || camera.look_at == camera.eye) {
        document.fail("nodes", node, "its camera is out of range");
    }
    read_projection(source, camera, report);
    return camera;
}

Light read_light(const Document& document, int light, const M44d& world_from_node, const LightUnits& units) {
    const JsonValue source = document.json()[lights_path].element(light);
    const V3d color = source["color"].vector(V3d(1)) * source["intensity"].number(1);
    Rgb strength;
    for (int i = 0; i < 3; ++i) {
        strength[i] = within_range(source, color[i], "strength", 0, max_strength);
    }
    const V3f direction(-axis_of(world_from_node, 2));
    const auto range = static_cast<float>(source["range"].number());
    const Falloff falloff = range > 0 ? Falloff{range} : Falloff{};
    const std::string_view type = source.required("type").text();
    strength = V3d(strength) * (type == "directional" ? units.directional : units.point);
    if (type == "directional") {
        return SunLight{strength, direction};
    }
    if (type == "point") {
        return with_position(PointLight{.intensity = strength, .falloff = falloff},
                             world_from_node.translation());
    }
    if (type != "spot") {
        source.fail("unknown type " + quote(type));
    }
    const auto half_angle = [&](std::string_view key, double fallback) {
        constexpr float rounded_half_turn = 180.001F;  // As from 3.1416.
        const double degrees = source["spot"][key].number(fallback) * degrees_per_radian;
        return std::min(within_range(source, degrees, "cone angle in degrees", 0, rounded_half_turn), 180.0F);
    };
    const float outer = half_angle("outerConeAngle", std::numbers::pi / 4);
    return with_position(SpotLight{.intensity = strength,
                                   .direction = direction,
                                   .inner_degrees = std::min(half_angle("innerConeAngle", 0), outer),
                                   .outer_degrees = outer,
                                   .falloff = falloff},
                         world_from_node.translation());
}

}  // namespace raykiln::io::gltf
