#pragma once

#include "render_context.h"

namespace raykiln {

/// Gives a context its `caustics`, if it has any, by a short run of paths and photons. That learns whether
/// gloss needs photons, where to aim the photons, how many are worth their time, and through which glass the
/// walks do better.
void plan_caustics(RenderContext& context);

}  // namespace raykiln
