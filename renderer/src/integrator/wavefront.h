#pragma once

#include "raykiln/renderer/renderer.h"
#include "render_context.h"

namespace raykiln {

/// `Renderer::add_samples`, on all the threads of the caller's arena.
RenderStatistics trace_samples(const RenderContext& context, Film& film, const Pass& pass);

}  // namespace raykiln
