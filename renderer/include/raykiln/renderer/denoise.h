#pragma once

#include <array>
#include <vector>

#include "raykiln/scene/film.h"
#include "raykiln/scene/vectors.h"

namespace raykiln {

/// The layers that guide the denoiser.
inline constexpr std::array denoising_guides{Aov::albedo, Aov::normal};

/// Throws `Error`, which says how to get Open Image Denoise, unless `denoise` can run. The library is loaded
/// only now, so that it costs other runs nothing.
void check_denoiser();

/// The film's colours without their noise, guided by those of `denoising_guides` that it has. It uses as many
/// threads as the caller's TBB arena. Throws `Error`, also for a film with a pixel that has no samples.
[[nodiscard]] std::vector<Rgb> denoise(const Film& film);

}  // namespace raykiln
