#pragma once

// What follows from the options of a render, before any job begins.

#include "owned_scene.h"
#include "raykiln/engine/options.h"

namespace raykiln {

/// Throws `std::invalid_argument` for options that are wrong whatever the scene.
void check_render_options(const RenderOptions& options);

[[nodiscard]] RenderSettings with_view(RenderSettings settings, const View& view);

/// The pixels to render.
[[nodiscard]] PixelWindow choose_window(const OwnedScene& scene, const RenderOptions& options,
                                        const View& view);

}  // namespace raykiln
