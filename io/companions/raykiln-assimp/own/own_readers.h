#pragma once

// Formats that Assimp lists, but whose readers in its version 5.2 read no file at all. They throw `Error`.

#include <string_view>

#include "formats/assimp/imported.h"
#include "scene_files.h"

namespace raykiln::io::assimp {

/// A mesh or a scene of the Irrlicht engine.
[[nodiscard]] bool is_irrlicht(std::string_view bytes);
[[nodiscard]] Imported read_irrlicht(std::string_view bytes, SceneFiles& files);

[[nodiscard]] Imported read_terragen(std::string_view bytes);

}  // namespace raykiln::io::assimp
