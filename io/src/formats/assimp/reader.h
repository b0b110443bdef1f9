#pragma once

#include <string_view>

#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::assimp {

/// The formats with surfaces that we leave to Assimp, the most common first.
inline constexpr std::string_view extensions =
    "dae 3ds 3d ac ac3d acc amf ase ask b3d blend cob enff hmp ifc ifczip iqm irr irrmesh "
    "lwo lws lxo md2 md3 md5mesh mdc mdl mesh ms3d ndo nff ogex pmx prj q3o q3s raw scn sib smd ter uc "
    "x xgl xml zae zgl";

/// Knows those that have a signature.
[[nodiscard]] bool recognises(std::string_view bytes);

/// One group for each mesh, placed by the file's nodes. The scene's format is the usual extension of the
/// file's. Throws `Error`.
[[nodiscard]] Scene read(std::string_view bytes, Report& report);

}  // namespace raykiln::io::assimp
