#pragma once

// Tells the materials that Blender has written from classic ones, whose statements mean something else.

#include <optional>
#include <string_view>

#include "conventions/blender_exports.h"
#include "formats/obj/library.h"

namespace raykiln::io::obj {

/// What differs between the versions that export a Principled BSDF.
struct BlenderExporter {
    /// The `Ns` of a roughness of 0.
    float largest_exponent = 1000;
    /// Before Blender 4 the index of refraction mattered only to transmission.
    bool ior_sets_reflectance = true;
};

/// The comment near the top of an OBJ or MTL file that starts with "Blender". Empty if there is none.
[[nodiscard]] std::string_view blender_comment(std::string_view text);

/// None unless Blender 2.80 or later wrote the library, to judge by its comment or else by the order of its
/// statements. `model_version` is the one that the OBJ file names.
[[nodiscard]] std::optional<BlenderExporter> principled_exporter_of(
    const Library& library, std::optional<BlenderVersion> model_version);

/// False for what Blender never writes, such as glass or a mirror that was added to its library by hand.
[[nodiscard]] bool fits_principled(const LibraryMaterial& material);

}  // namespace raykiln::io::obj
