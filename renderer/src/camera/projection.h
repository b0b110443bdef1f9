#pragma once

#include "raykiln/scene/camera.h"

namespace raykiln {

/// The tangent of half the vertical angle; 0 for an orthographic camera.
[[nodiscard]] double view_slope(const Camera& camera);

/// The rows point right, up and back. `back` is a unit vector.
[[nodiscard]] Imath::M33d upright_axes(const V3d& back, const V3d& up);

/// A vector that is linear in the position on the image, in pixels right of and below its centre.
struct OverImage {
    V3f centre{0};
    V3f per_column{0};
    V3f per_row{0};
};

/// A camera as a map from pixels to rays. A perspective one varies the direction and an orthographic one the
/// origin.
struct Projection {
    Projection(const Camera& camera, V2i size);

    V2f half_size;
    /// Of the ray through the middle of the lens. The direction advances by 1 along the view.
    OverImage origin;
    OverImage direction;
    /// Two radii of the lens, at right angles.
    V3f lens_x{0};
    V3f lens_y{0};
    float focus_distance = 1;
};

}  // namespace raykiln
