#pragma once

#include "raykiln/scene/texture.h"

namespace raykiln {

[[nodiscard]] inline Rgb rgb_of(const Rgba& color) { return {color.r, color.g, color.b}; }

[[nodiscard]] inline bool uses_second_uvs(const Texture& texture) {
    const auto* image = std::get_if<ImageTexture>(&texture);
    return image != nullptr && image->second_uvs;
}

/// From the bottom left of the image, before wrapping.
[[nodiscard]] inline V2f image_coordinates(const ImageTexture& texture, V2f uv) {
    const M33f& m = texture.image_from_uv;
    return {uv.x * m[0][0] + uv.y * m[1][0] + m[2][0], uv.x * m[0][1] + uv.y * m[1][1] + m[2][1]};
}

/// The linear colour and alpha of a texture. Any coordinates are safe, even those that are not finite.
[[nodiscard]] Rgba look_up(const Texture& texture, V2f uv);

/// Throws `Error` if an image's size does not match its texels.
void check_texture(const Texture& texture);

}  // namespace raykiln
