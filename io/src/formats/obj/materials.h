#pragma once

#include "formats/obj/document.h"
#include "raykiln/scene/scene.h"

namespace raykiln::io::obj {

/// Gives an empty scene one material for each of `document.material_names`, from the MTL files that the
/// document names. What is missing or unsupported is a warning.
void read_materials(const Document& document, Scene& scene, Report& report);

}  // namespace raykiln::io::obj
