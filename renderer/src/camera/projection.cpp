#include "camera/projection.h"

#include <cmath>
#include <numbers>
#include <string>

#include "raykiln/scene/diagnostics.h"

namespace raykiln {
namespace {

void require_of_camera(bool holds, const std::string& otherwise) {
    if (!holds) {
        throw Error("the camera " + otherwise);
    }
}

bool is_length(double value) { return value > 0 && std::isfinite(value); }

}  // namespace

Projection::Projection(const Camera& camera, V2i size) : half_size(V2f(size) / 2) {
    require_of_camera(size.x > 0 && size.y > 0, "has an image without pixels");
    const V3d view = V3d(camera.look_at) - V3d(camera.eye);
    require_of_camera(is_length(view.length()), "looks at its own eye, or is not at a finite place");
    const V3d forward = view.normalized();
    const V3d side = forward.cross(V3d(camera.up));
    require_of_camera(is_length(side.length()), "has an up vector that lies along its view");
    const V3d right = side.normalized();
    const V3d down = forward.cross(right);

    origin.centre = camera.eye;
    direction.centre = V3f(forward);
    const double height = camera.ortho_height ? *camera.ortho_height
                                              : 2 * std::tan(camera.fov_degrees * std::numbers::pi / 360);
    require_of_camera(
        is_length(height) && (camera.ortho_height || (camera.fov_degrees > 0 && camera.fov_degrees < 180)),
        "needs a field of view between 0 and 180 degrees, or an orthographic height above 0");
    OverImage& varying = camera.ortho_height ? origin : direction;
    varying.per_column = V3f(right * height / size.y);
    varying.per_row = V3f(down * height / size.y);

    if (camera.lens_radius != 0) {
        focus_distance = camera.focus_distance.value_or(static_cast<float>(view.length()));
        require_of_camera(is_length(camera.lens_radius) && is_length(focus_distance),
                          "needs a lens radius and a focus distance above 0");
        lens_x = V3f(right) * camera.lens_radius;
        lens_y = V3f(down) * camera.lens_radius;
    }
}

}  // namespace raykiln
