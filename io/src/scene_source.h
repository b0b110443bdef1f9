#pragma once

// From a path or bytes to the contents that a reader takes: through pipes, gzip, zip archives and PAKs.

#include <string_view>

#include "raykiln/io/scene_file.h"
#include "report.h"

namespace raykiln::io {

/// These give the scene that `report` is about, as its reader leaves it. They throw `Error`.
[[nodiscard]] Scene read_scene_at_path(Report& report, const ReadOptions& options);
[[nodiscard]] Scene read_scene_in_bytes(std::string_view bytes, Report& report, const ReadOptions& options);

}  // namespace raykiln::io
