#pragma once

#include <string_view>

#include "formats/assimp/imported.h"
#include "report.h"

namespace raykiln::io::assimp {

/// For the formats that have a zipped form: ZAE, IFCZIP and AMF. Images in the archive become embedded ones.
[[nodiscard]] Imported import_zipped_scene(std::string_view bytes, Report& report);

}  // namespace raykiln::io::assimp
