#pragma once

// Damaged files crash Assimp, so it runs in a helper program: io/companions/raykiln-assimp. That is started
// afresh for each scene, because a library may not fork its host.

#include <string>
#include <string_view>

#include "formats/assimp/imported.h"
#include "report.h"

namespace raykiln::io::assimp {

/// Has the helper read `bytes` as a file called `name`, whose extension tells the format. It gets the files
/// that the scene names from here. Fails if the helper refuses the file, crashes or passes one of its limits,
/// and throws `std::bad_alloc` if the memory of the machine or of the caller runs out first.
[[nodiscard]] Imported import_in_helper(std::string_view bytes, const std::string& name, Report& report);

}  // namespace raykiln::io::assimp
