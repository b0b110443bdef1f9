#pragma once

#include "raykiln/scene/camera.h"

namespace raykiln {

/// A vector that is linear in the position on the image, in pixels right of and below its centre.
struct OverImage {
    V3f centre{0};
    V3f per_column{0};
    V3f per_row{0};
};

/// A camera as a map from pixels to rays. A perspective one varies the direction and an orthographic one the
/// origin.
struct Projection {
    /// Throws `Error` for a camera or size that gives no picture.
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
