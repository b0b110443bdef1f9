#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "report.h"

namespace raykiln::io::gltf {

/// glTF's own objects and arrays nest about ten deep.
inline constexpr int max_json_depth = 256;

/// The parts of a glTF file's JSON that the schema knows. Each has its proper type and length, each index
/// names something that exists, and each number fits a float. Fails otherwise, and for another version or an
/// unsupported extension that is required; warns of one that is not.
///
/// tinygltf needs this guard: it takes a value of the wrong type for an absent one, and drops broken
/// primitives without a word.
[[nodiscard]] nlohmann::json checked_json(std::string_view text, Report& report);

}  // namespace raykiln::io::gltf
