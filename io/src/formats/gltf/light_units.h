#pragma once

// glTF's lights are in candela and lux, but Blender's exporter leaves emission on Blender's own scale.

#include "formats/gltf/document.h"

namespace raykiln::io::gltf {

/// What the file's intensities are multiplied by, so that its lights and its emission are on one scale.
struct LightUnits {
    double directional = 1;
    /// For point and spot lights.
    double point = 1;
};

[[nodiscard]] LightUnits read_light_units(const Document& document);

}  // namespace raykiln::io::gltf
