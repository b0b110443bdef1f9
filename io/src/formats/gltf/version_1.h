#pragma once

#include <nlohmann/json_fwd.hpp>

#include "report.h"

namespace raykiln::io::gltf {

/// Rewrites the JSON of glTF 1.0 in the layout of 2.0: its dictionaries become arrays in the order of their
/// keys, and its references numbers. Materials keep their techniques, and accessors their strides.
void upgrade_version_1(nlohmann::json& file, Report& report);

}  // namespace raykiln::io::gltf
