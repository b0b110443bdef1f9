#pragma once

#include <string>

#include "formats/assimp/imported.h"
#include "scene_files.h"

namespace raykiln::io::assimp {

/// Reads `source`, which is what `files` has under `name`, in the format of that name's extension. Throws
/// `Error`, and may crash.
[[nodiscard]] Imported import_file(const std::string& name, const Source& source, SceneFiles& files);

}  // namespace raykiln::io::assimp
