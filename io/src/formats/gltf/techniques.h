#pragma once

#include <nlohmann/json_fwd.hpp>

#include "report.h"

namespace raykiln::io::gltf {

/// glTF 1.0 and the WebGL extensions of 2.0 shade by GLSL programs, called techniques, and
/// KHR_materials_common by Phong's model. This gives each such material that has no physical parameters some
/// that look alike, from the values that exporters usually name: diffuse, emission, specular, shininess and
/// transparency.
void approximate_techniques(nlohmann::json& file, Report& report);

}  // namespace raykiln::io::gltf
