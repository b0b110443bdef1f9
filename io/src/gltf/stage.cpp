#include "gltf/stage.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "node_tree.h"
#include "raykiln/scene/internal/limits.h"

namespace raykiln::io::gltf {
namespace {

constexpr double degrees_per_radian = 180 / std::numbers::pi;

V3d axis_of(const M44d& matrix, int axis) { return row_of(matrix, axis).normalized(); }

/// Reads the numbers of one camera or light.
struct Ranges {
    const Document& document;
    std::string_view array;
    int index;

    [[noreturn]] void fail(std::string_view cause) const { document.fail(array, index, cause); }

    [[nodiscard]] float between(double value, std::string_view what, float low, float high) const {
        if (!(value >= low && value <= high)) {
            fail(fmt::format("its {} is {}, but must be from {} to {}", what, value, low, high));
        }
        return static_cast<float>(value);
    }
};

}  // namespace

Camera read_camera(const Document& document, int node, const M44d& world_from_node, const Box3d& subject) {
    const Node& owner = document.nodes()[node];
    const tinygltf::Camera& source = document.model().cameras[owner.camera];
    const V3d eye = world_from_node.translation();
    const V3d forward = -axis_of(world_from_node, 2);
    Camera camera{.name = source.name.empty() ? owner.name : source.name,
                  .eye = V3f(eye),
                  .look_at = V3f(point_looked_at(eye, forward, subject)),
                  .up = V3f(axis_of(world_from_node, 1))};
    if (!is_within_range(camera.look_at) || camera.look_at == camera.eye) {
        document.fail("nodes", node, "its camera is out of range");
    }

    const Ranges ranges{document, "cameras", owner.camera};
    double aspect = source.perspective.aspectRatio != 0 ? source.perspective.aspectRatio : camera.aspect;
    if (source.type == "orthographic") {
        camera.ortho_height = ranges.between(2 * std::abs(source.orthographic.ymag), "height",
                                             1 / max_coordinate, max_coordinate);
        aspect = std::abs(source.orthographic.xmag / source.orthographic.ymag);
    } else {
        camera.fov_degrees = ranges.between(source.perspective.yfov * degrees_per_radian,
                                            "field of view in degrees", min_fov_degrees, max_fov_degrees);
    }
    camera.aspect = ranges.between(aspect, "aspect ratio", 1 / max_aspect, max_aspect);
    return camera;
}

Light read_light(const Document& document, int light, const M44d& world_from_node) {
    const tinygltf::Light& source = document.model().lights[light];
    const Ranges ranges{document, "extensions/KHR_lights_punctual/lights", light};
    Rgb strength;
    for (int i = 0; i < 3; ++i) {
        strength[i] = ranges.between(source.intensity * (source.color.empty() ? 1 : source.color[i]),
                                     "strength", 0, max_strength);
    }
    const V3f position(world_from_node.translation());
    const V3f direction(-axis_of(world_from_node, 2));
    const Falloff falloff =
        static_cast<float>(source.range) > 0 ? Falloff{static_cast<float>(source.range)} : Falloff{};
    if (source.type == "directional") {
        return SunLight{strength, direction};
    }
    if (source.type == "point") {
        return PointLight{strength, position, falloff};
    }
    if (source.type != "spot") {
        ranges.fail("unknown type " + quote(source.type));
    }
    const auto half_angle = [&](double radians) {
        constexpr float rounded_half_turn = 180.001F;  // As from 3.1416.
        return std::min(
            ranges.between(radians * degrees_per_radian, "cone angle in degrees", 0, rounded_half_turn),
            180.0F);
    };
    const float outer = half_angle(source.spot.outerConeAngle);
    return SpotLight{strength, position, direction, std::min(half_angle(source.spot.innerConeAngle), outer),
                     outer,    falloff};
}

}  // namespace raykiln::io::gltf
