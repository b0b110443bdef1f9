#pragma once

#include "raykiln/scene/texture.h"

namespace raykiln {

/// The linear colour of a texture. Any coordinates are safe, even those that are not finite.
[[nodiscard]] Rgb look_up(const Texture& texture, V2f uv);

/// An estimate of the mean over the unit square.
[[nodiscard]] Rgb mean_color(const Texture& texture);

/// Throws `Error` if an image's size does not match its texels.
void check_texture(const Texture& texture);

}  // namespace raykiln
