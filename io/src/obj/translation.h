#pragma once

#include "image/material_maps.h"
#include "obj/library.h"

namespace raykiln::io::obj {

/// Our material for one of a library's, with the names of its maps as the library spells them. What is
/// clamped or not rendered is a warning about the library.
[[nodiscard]] MappedMaterial translate(const LibraryMaterial& source, Report& library_report);

}  // namespace raykiln::io::obj
