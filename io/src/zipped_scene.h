#pragma once

#include <filesystem>

#include "report.h"

namespace raykiln::io {

/// The path of the scene in the zip archive that the report is about, which its `SceneFiles` has entered.
/// `wanted` leads from the archive's root to a file, or to a folder or an inner archive from which the
/// likeliest model is chosen. Inner archives are opened as needed.
[[nodiscard]] std::filesystem::path find_zipped_scene(const std::filesystem::path& wanted, Report report);

}  // namespace raykiln::io
