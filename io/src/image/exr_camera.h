#pragma once

#include "raykiln/scene/camera.h"

namespace raykiln::io {

/// A camera as OpenEXR's standard attributes `worldToCamera` and `worldToNDC` describe it.
struct ExrCamera {
    M44f camera_from_world;
    M44f ndc_from_world;
};

[[nodiscard]] ExrCamera exr_camera(const Camera& camera, const V2i& size);

}  // namespace raykiln::io
