#include "formats/bmt/cameras_and_lights.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/bmt/format.h"
#include "raykiln/scene/internal/check.h"

namespace raykiln::io::bmt {
namespace {

float read_between(ByteReader& in, std::string_view what, float low, float high) {
    const std::size_t offset = in.offset();
    const auto value = in.read<float>();
    if (!(value >= low && value <= high)) {
        throw FormatError(offset, fmt::format("{} is {}, but must be from {} to {}", what, value, low, high));
    }
    return value;
}

V3f read_point(ByteReader& in, std::string_view what) {
    V3f point;
    for (int i = 0; i < 3; ++i) {
        point[i] = read_between(in, what, -max_coordinate, max_coordinate);
    }
    return point;
}

V3f read_direction(ByteReader& in) {
    const std::size_t offset = in.offset();
    const V3f direction = read_point(in, "a coordinate of the light's direction");
    if (direction == V3f(0)) {
        throw FormatError(offset, "the light's direction is zero");
    }
    return direction;
}

Rgb read_strength(ByteReader& in, Report& report) {
    const std::size_t offset = in.offset();
    Rgb strength;
    for (int i = 0; i < 3; ++i) {
        strength[i] = read_between(in, "the light's strength", -max_strength, max_strength);
    }
    if (std::min({strength.x, strength.y, strength.z}) < 0) {
        report.warn_at(offset, "raised a negative light strength to 0");
    }
    return {std::max(strength.x, 0.0F), std::max(strength.y, 0.0F), std::max(strength.z, 0.0F)};
}

V3f read_light_position(ByteReader& in) { return read_point(in, "a coordinate of the light's position"); }

SpotLight read_spot(ByteReader& in, Report& report) {
    SpotLight spot{read_strength(in, report), read_light_position(in), read_direction(in)};
    const std::size_t offset = in.offset();
    spot.inner_degrees = read_between(in, "the spot's inner angle", 0, 180);
    spot.outer_degrees = read_between(in, "the spot's outer angle", 0, 180);
    if (spot.inner_degrees > spot.outer_degrees) {
        report.warn_at(offset, "narrowed a spot's inner angle to its outer angle");
        spot.inner_degrees = spot.outer_degrees;
    }
    return spot;
}

/// The lens grows as the distance to the plane of focus does, so a scaled scene keeps its blur.
Camera moved_camera(Camera camera, const M44d& world_from_record) {
    const V3d forward = camera.look_at - camera.eye;
    V3d up;
    world_from_record.multDirMatrix(implied_up(forward), up);
    camera.eye *= world_from_record;
    camera.look_at *= world_from_record;
    camera.up = V3f(up.normalized());
    camera.lens_radius *= static_cast<float>((camera.look_at - camera.eye).length() / forward.length());
    return camera;
}

}  // namespace

Camera read_camera(ByteReader& in, const M44d& world_from_record) {
    const std::size_t offset = in.offset();
    if (const auto type = in.read<std::uint8_t>(); type != 0) {
        throw FormatError(offset, fmt::format("unknown camera type {}", type));
    }
    Camera camera;
    camera.eye = read_point(in, "a coordinate of the camera's eye");
    const std::size_t look_at_offset = in.offset();
    camera.look_at = read_point(in, "a coordinate of the camera's look-at point");
    camera.fov_degrees = read_between(in, "the camera's field of view", min_fov_degrees, max_fov_degrees);
    camera.aspect = read_between(in, "the camera's aspect ratio", 1 / max_aspect, max_aspect);
    camera.lens_radius = read_between(in, "the camera's lens radius", 0, max_coordinate);

    camera = moved_camera(camera, world_from_record);
    if (camera.eye == camera.look_at) {
        throw FormatError(look_at_offset, "the camera looks at its own eye");
    }
    try {
        check_part(camera, {});
    } catch (const Error& error) {
        throw FormatError(offset, fmt::format("the camera, as its instance moves it: {}", error.what()));
    }
    return camera;
}

Light read_light(ByteReader& in, Report& report) {
    const std::size_t offset = in.offset();
    const auto type = in.read<LightType>();
    switch (type) {
        case LightType::ambient:
            return AmbientLight{read_strength(in, report)};
        case LightType::directional:
            return SunLight{read_strength(in, report), read_direction(in)};
        case LightType::point:
            return PointLight{read_strength(in, report), read_light_position(in)};
        case LightType::spot:
            return read_spot(in, report);
        case LightType::sun:
            return SunLight{read_strength(in, report), read_direction(in),
                            read_between(in, "the sun's angular diameter", 0, 180)};
    }
    throw FormatError(offset, fmt::format("unknown light type {}", static_cast<int>(type)));
}

M44f read_matrix(ByteReader& in) {
    M44f matrix;
    for_each_stored_element(matrix, [&](float& element) {
        element = read_between(in, "an element of the matrix", -max_coordinate, max_coordinate);
    });
    return matrix;
}

}  // namespace raykiln::io::bmt
