#include "camera/projection.h"

#include <cmath>

#include "geometry/angles.h"

namespace raykiln {

double view_slope(const Camera& camera) {
    return camera.ortho_height ? 0 : std::tan(radians(camera.fov_degrees) / 2);
}

Imath::M33d upright_axes(const V3d& back, const V3d& up) {
    const V3d right = up.cross(back).normalized();
    const V3d above = back.cross(right);
    return {right.x, right.y, right.z, above.x, above.y, above.z, back.x, back.y, back.z};
}

Projection::Projection(const Camera& camera, V2i size) : half_size(V2f(size) / 2) {
    const V3d view = V3d(camera.look_at) - V3d(camera.eye);
    const V3d forward = view.normalized();
    const V3d right = forward.cross(V3d(camera.up)).normalized();
    const V3d down = forward.cross(right);

    origin.centre = camera.eye;
    direction.centre = V3f(forward);
    const double height = camera.ortho_height ? *camera.ortho_height : 2 * view_slope(camera);
    OverImage& varying = camera.ortho_height ? origin : direction;
    varying.per_column = V3f(right * height / size.y);
    varying.per_row = V3f(down * height / size.y);

    if (camera.lens_radius != 0) {
        focus_distance = camera.focus_distance.value_or(static_cast<float>(view.length()));
        lens_x = V3f(right) * camera.lens_radius;
        lens_y = V3f(down) * camera.lens_radius;
    }
}

}  // namespace raykiln
