#pragma once

#include "assimp/imported.h"

namespace raykiln::io::assimp {

/// Adds the cameras and lights to a scene whose geometry has these bounds. Unusable ones are a warning.
void add_stage(const Imported& imported, const Box3d& bounds, Scene& scene, Report& report);

}  // namespace raykiln::io::assimp
