#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "report.h"

namespace raykiln::io::gltf {

/// The parts of a glTF file's JSON that a picture depends on. Each has its proper type and length, each index
/// names something that exists, and each number fits a float. Fails otherwise, and for another version or an
/// unsupported extension that is required; warns of one that is not.
///
/// tinygltf needs this guard: it takes a value of the wrong type for an absent one, drops broken primitives
/// without a word, and recurses as deep as the file nests.
[[nodiscard]] nlohmann::json checked_json(std::string_view text, Report& report);

}  // namespace raykiln::io::gltf
