#pragma once

#include "raykiln/engine/options.h"
#include "raykiln/io/image_file.h"
#include "raykiln/renderer/internal/progressive.h"

namespace raykiln {

/// Which samples to take, for a new rendering or one that is resumed.
[[nodiscard]] RenderPlan plan_samples(const RenderOptions& options, const Rendering& rendering,
                                      Warnings& warnings);

}  // namespace raykiln
