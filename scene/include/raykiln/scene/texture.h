#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "raykiln/scene/vectors.h"

namespace raykiln {

/// Texels in the bit depth of their file, row by row from the top.
struct Image {
    int width = 0;
    int height = 0;
    /// 1 grey, 2 grey and alpha, 3 RGB, 4 RGB and alpha. Alpha is not premultiplied.
    int channels = 0;
    /// Integers span [0, 1].
    std::variant<std::vector<std::uint8_t>, std::vector<std::uint16_t>, std::vector<float>> texels{};
};

/// Colours in floats are linear by custom, and those in integers are sRGB-encoded.
[[nodiscard]] inline bool holds_floats(const Image& image) {
    return std::holds_alternative<std::vector<float>>(image.texels);
}

/// `even` where floor(u * squares.x) + floor(v * squares.y) is even.
struct CheckerTexture {
    Rgb even{0};
    Rgb odd{1};
    V2f squares{1, 1};
};

/// Linear from v = 0 to v = 1, and constant beyond.
struct RampTexture {
    Rgb bottom{0};
    Rgb top{1};
};

enum class Wrap : std::uint8_t { repeat, clamp, mirror };

enum class TextureFilter : std::uint8_t { bilinear, nearest };

enum class Channel : std::uint8_t { red, green, blue, alpha };

/// One use of an image. Several may share its texels.
struct ImageTexture {
    /// As the scene file spells it.
    std::string path{};
    /// Null if the file could not be read; the texture is then 0.5 grey.
    std::shared_ptr<const Image> image{};
    /// Whether the colour channels are sRGB-encoded.
    bool srgb = false;
    /// Which channel a number takes. Grey stands for all three colours, and a missing alpha is 1.
    Channel channel = Channel::red;
    TextureFilter filter = TextureFilter::bilinear;
    Wrap wrap_u = Wrap::repeat;
    Wrap wrap_v = Wrap::repeat;
    /// Whether it is looked up by `Mesh::second_uvs`.
    bool second_uvs = false;
    M33f image_from_uv{};
};

using Texture = std::variant<CheckerTexture, RampTexture, ImageTexture>;

inline constexpr std::uint32_t no_texture = 0xFFFFFFFF;

/// A value, times a texture if there is one. A number takes the red of a checker or a ramp.
template <class T>
struct Textured {
    T factor{};
    /// An index into `Scene::textures`.
    std::uint32_t texture = no_texture;

    friend bool operator==(const Textured&, const Textured&) = default;
};

}  // namespace raykiln
