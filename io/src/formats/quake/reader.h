#pragma once

// From bytes to a scene, by folder:
//   files    finds what lies around a map: PAKs and the palette
//   parse    turns lumps, WADs and .lit files into a `BspWorld`
//   map      answers questions about that world: entities, placed models, colours, lines of sight
//   lights   turns the light entities into lights, and fits them to the lightmaps
//   drawing  makes the meshes, materials, sky and cameras

#include <string_view>

#include "raykiln/io/scene_file.h"
#include "report.h"

namespace raykiln::io::quake {

/// A map of Quake, Half-Life or a game that descends from them, or a PAK archive.
[[nodiscard]] bool recognises(std::string_view bytes);

[[nodiscard]] Scene read(std::string_view bytes, Report& report, const ReadOptions& options);

}  // namespace raykiln::io::quake
