#pragma once

#include <algorithm>
#include <cstdint>

#include "raykiln/io/image_file.h"

namespace raykiln {

/// The samples that every pixel has had its turn at.
[[nodiscard]] inline std::uint32_t samples_done(const Rendering& rendering) {
    return rendering.unfinished_at.value_or(rendering.samples);
}

/// The samples of the pixel that has most.
[[nodiscard]] inline std::uint32_t most_samples(const Film& film) {
    return static_cast<std::uint32_t>(std::ranges::max(film.pixels(), {}, &FilmPixel::count).count);
}

/// For messages. With `--noise`, the turns go on when no pixel takes them any more.
[[nodiscard]] inline std::uint32_t samples_reached(const Rendering& rendering) {
    return std::min(samples_done(rendering), most_samples(rendering.film));
}

}  // namespace raykiln
