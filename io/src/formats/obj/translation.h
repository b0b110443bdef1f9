#pragma once

#include "formats/obj/blender.h"
#include "formats/obj/library.h"
#include "image/material_maps.h"

namespace raykiln::io::obj {

/// Our material for one of a library's, with the names of its maps as the library spells them. What is
/// clamped or not rendered is a warning about the library. With `blender`, the statements mean what that
/// exporter means by them.
[[nodiscard]] MappedMaterial translate(const LibraryMaterial& source,
                                       const std::optional<BlenderExporter>& blender, Report& library_report);

}  // namespace raykiln::io::obj
