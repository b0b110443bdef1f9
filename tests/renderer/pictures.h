#pragma once

// Rendering and measuring, for tests of the path tracer.

#include <cstdint>

#include "raykiln/renderer/renderer.h"

namespace raykiln::test {

/// The scene's first camera, a square image and a box filter.
[[nodiscard]] RenderSettings settings_for(const Scene& scene, int side);

/// Checks that no sample is bad.
[[nodiscard]] Film render(const Scene& scene, const RenderSettings& settings, std::uint32_t samples);

[[nodiscard]] Rgb mean_of(const Film& film, const PixelWindow& region);
[[nodiscard]] Rgb mean_of(const Film& film);

/// Over 8 x 8 pixels of the first camera.
[[nodiscard]] Rgb mean_radiance(const Scene& scene, std::uint32_t samples = 1024);

/// Checks that each channel is within `relative` times the expected value, plus `absolute`.
void check_color(const Rgb& actual, const Rgb& expected, double relative, double absolute = 0);

/// Checks the mean of each block of a 4 x 4 grid.
void check_blocks(const Film& actual, const Film& expected, double relative);

void check_every_pixel(const Film& film, const Rgb& expected, double relative);

}  // namespace raykiln::test
