#pragma once

#include <span>
#include <string>

#include "raykiln/scene/material.h"
#include "report.h"

namespace raykiln::io::bmt {

/// The data of a `b` record, in the oldest material type that holds the material.
[[nodiscard]] std::string encode_material(const Material& material, std::span<const Texture> textures,
                                          Report& report);

}  // namespace raykiln::io::bmt
