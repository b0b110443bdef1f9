#pragma once

#include "owned_scene.h"
#include "raykiln/engine/job.h"

namespace raykiln {

/// `Engine::render`.
[[nodiscard]] JobResult run_render(OwnedScene& scene, const RenderOptions& options,
                                   const JobCallbacks& callbacks);

/// The pixels to render, of an image of this size.
[[nodiscard]] PixelWindow choose_window(const OwnedScene& scene, const RenderOptions& options,
                                        const V2i& size);

}  // namespace raykiln
