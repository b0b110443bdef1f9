#pragma once

// Adaptive sampling. It reads only a pixel's own state, and only at fixed counts, so neither a crop, a shard
// nor an interruption can change where a pixel stops.

#include <cstdint>

#include "raykiln/scene/film.h"
#include "raykiln/scene/settings.h"

namespace raykiln {

/// The least count above `count` at which a pixel may stop: 16, 32, 48, 64, 96, 128, 192 and so on.
[[nodiscard]] std::uint32_t next_stopping_count(std::uint32_t count);

/// A pixel that has converged takes no more samples. Without `RenderSettings::noise`, none ever has.
[[nodiscard]] bool has_converged(const FilmPixel& pixel, const RenderSettings& settings);

}  // namespace raykiln
