#pragma once

#include <iosfwd>

#include "raykiln/scene/scene.h"
#include "report.h"

namespace raykiln::io::bmt {

/// Writes version 0 of a scene that passes `check_scene`, and warns of what that cannot hold. Groups and
/// vertices that nothing uses are left out.
void write(const Scene& scene, std::ostream& stream, Report& report);

/// Images are written as paths. This warns of those that will not be found from the file of `report`.
void warn_of_absent_images(const Scene& scene, Report& report);

}  // namespace raykiln::io::bmt
