#pragma once

#include <cstdint>

#include "raykiln/renderer/renderer.h"
#include "stage.h"

namespace raykiln {

/// `Renderer::add_samples`, on all the threads of the caller's arena.
RenderStatistics trace_samples(const Stage& stage, Film& film, const Pass& pass);

inline RenderStatistics trace_samples(const Stage& stage, Film& film, std::uint32_t first,
                                      std::uint32_t end) {
    return trace_samples(stage, film, {.first = first, .end = end});
}

}  // namespace raykiln
