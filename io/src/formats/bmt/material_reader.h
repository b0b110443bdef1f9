#pragma once

#include <vector>

#include "byte_reader.h"
#include "image/texture_files.h"
#include "raykiln/scene/material.h"
#include "report.h"

namespace raykiln::io::bmt {

/// Reads the data of a `b` record, and appends its textures to `textures`. Data that is not understood gives
/// a warning and the default material.
[[nodiscard]] Material read_material(ByteReader data, std::vector<Texture>& textures, TextureFiles& files,
                                     Report& report);

}  // namespace raykiln::io::bmt
