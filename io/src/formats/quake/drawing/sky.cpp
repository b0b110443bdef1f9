#include "formats/quake/drawing/sky.h"

#include <fmt/format.h>

#include <cmath>

#include "formats/quake/map/faces.h"
#include "image/texture_files.h"

namespace raykiln::io::quake {
namespace {

/// About as fine as the texels of Quake's sky and of a 512-texel box.
constexpr int backdrop_width = 2048;

using SkyColor = std::array<std::uint8_t, 3>;

/// A latitude-longitude image whose top is the map's +Z, and whose middle is +Y.
template <class ColorOf>
std::shared_ptr<const Image> paint_backdrop(int width, const ColorOf& color_toward) {
    const int height = width / 2;
    const float degrees_per_texel = 360 / static_cast<float>(width);
    std::vector<V3f> headings(width);
    for (int x = 0; x < width; ++x) {
        headings[x] = direction_of(270 - (static_cast<float>(x) + 0.5F) * degrees_per_texel, 0);
    }
    std::vector<std::uint8_t> texels(std::size_t{3} * width * height);
    std::uint8_t* next = texels.data();
    for (int y = 0; y < height; ++y) {
        const V3f tilt = direction_of(0, 90 - (static_cast<float>(y) + 0.5F) * degrees_per_texel);
        for (const V3f& heading : headings) {
            const SkyColor color = color_toward(V3f(heading.x * tilt.x, heading.y * tilt.x, tilt.z));
            next = std::copy(color.begin(), color.end(), next);
        }
    }
    return std::make_shared<const Image>(Image{width, height, 3, std::move(texels)});
}

/// The colour of an 8-bit image.
SkyColor sky_texel(const Image& image, int x, int y) {
    const std::size_t step = image.channels >= 3 ? 1 : 0;
    const std::uint8_t* texel = &std::get<std::vector<std::uint8_t>>(
        image.texels)[(static_cast<std::size_t>(y) * image.width + x) * image.channels];
    return {texel[0], texel[step], texel[2 * step]};
}

/// The left half of the texture is clouds, with holes at index 0, in front of the right half. Both lie on a
/// flattened sphere.
std::shared_ptr<const Image> paint_layers(const BspTexture& texture, const TextureColors& texture_colors) {
    const std::shared_ptr<const Image> colors =
        texture_colors.image([](const PaletteEntry& palette_entry) { return palette_entry.color; });
    const int half = colors->width / 2;
    const auto wrapped = [](float turns, int size) {
        const float ahead = turns + 3;  // Positive, so that the conversion rounds down.
        return std::min(static_cast<int>((ahead - static_cast<float>(static_cast<int>(ahead))) *
                                         static_cast<float>(size)),
                        size - 1);
    };
    return paint_backdrop(backdrop_width, [&](const V3f& d) {
        const float scale = 378.0F / 128 / std::sqrt(d.x * d.x + d.y * d.y + 9 * d.z * d.z);
        const int x = wrapped(d.x * scale, half);
        const int y = wrapped(d.y * scale, colors->height);
        const bool is_clear = texture.mips[0][static_cast<std::size_t>(y) * texture.width + x] == 0;
        return sky_texel(*colors, is_clear ? x + half : x, y);
    });
}

/// Toward +X, -X, +Y, -Y, +Z and -Z.
constexpr std::array sky_side_suffixes{"rt", "lf", "bk", "ft", "up", "dn"};

std::string_view sky_box_name(const Entity& worldspawn) {
    return worldspawn.text(worldspawn.spelling({"skyname", "sky", "_sky"}));
}

/// In the order of preference.
std::vector<std::string> sky_side_files(std::string_view name, std::size_t side) {
    std::vector<std::string> paths;
    for (const char* extension : {"tga", "png", "jpg", "bmp"}) {
        paths.push_back(fmt::format("gfx/env/{}{}.{}", name, sky_side_suffixes[side], extension));
    }
    return paths;
}

/// Null if a side is missing or is not an 8-bit image.
std::shared_ptr<const Image> paint_box(std::string_view name, const GameFiles& files, Report& report) {
    struct Side {
        V3f right;
        V3f up;
    };
    const std::array<Side, sky_side_suffixes.size()> sides{{{{0, -1, 0}, {0, 0, 1}},
                                                            {{0, 1, 0}, {0, 0, 1}},
                                                            {{1, 0, 0}, {0, 0, 1}},
                                                            {{-1, 0, 0}, {0, 0, 1}},
                                                            {{0, -1, 0}, {-1, 0, 0}},
                                                            {{0, -1, 0}, {1, 0, 0}}}};
    std::array<std::optional<std::string>, sides.size()> contents;
    std::vector<TextureSource> sources;
    for (std::size_t i = 0; i < sides.size(); ++i) {
        for (std::string& path : sky_side_files(name, i)) {
            contents[i] = files.read(path);
            if (contents[i]) {
                sources.push_back({std::move(path), contents[i]});
                break;
            }
        }
        if (!contents[i]) {
            return nullptr;
        }
    }
    const std::vector<std::shared_ptr<const Image>> images = TextureFiles(report).load_all(sources);
    if (!std::all_of(images.begin(), images.end(), [](const auto& image) {
            return image && std::holds_alternative<std::vector<std::uint8_t>>(image->texels);
        })) {
        return nullptr;
    }
    return paint_backdrop(backdrop_width, [&](const V3f& d) {
        const unsigned axis = Box3f(V3f(0), V3f(std::abs(d.x), std::abs(d.y), std::abs(d.z))).majorAxis();
        const float depth = d[static_cast<int>(axis)];
        const std::size_t side = 2 * axis + (depth < 0 ? 1 : 0);
        const auto texel = [&](float across, int size) {
            return std::min(static_cast<int>((across / std::abs(depth) + 1) / 2 * static_cast<float>(size)),
                            size - 1);
        };
        const Image& image = *images[side];
        return sky_texel(image, texel(d.dot(sides[side].right), image.width),
                         texel(-d.dot(sides[side].up), image.height));
    });
}

}  // namespace

void note_sky_box(const Entity& worldspawn, const GameFiles& files) {
    const std::string_view name = sky_box_name(worldspawn);
    for (std::size_t side = 0; side < sky_side_suffixes.size() && !name.empty(); ++side) {
        for (const std::string& path : sky_side_files(name, side)) {
            files.note(path);
        }
    }
}

EnvironmentLight make_backdrop(const BspWorld& world, std::uint32_t texture, const Entity& worldspawn,
                               const GameFiles& files, Report& report) {
    // The light's +Y is the map's +Z.
    EnvironmentLight backdrop{.parent_from_light = M33f(1, 0, 0, 0, 0, 1, 0, -1, 0), .backdrop = true};
    const std::string_view name = sky_box_name(worldspawn);
    if (!name.empty()) {
        backdrop.image = paint_box(name, files, report);
        if (!backdrop.image) {
            report.warn(fmt::format(
                "the six images of the sky box {} are missing or unusable, so a simpler sky stands in",
                quote(fmt::format("gfx/env/{}*.tga", name))));
        }
    }
    const BspTexture& layers = world.textures[texture];
    if (!backdrop.image && world.game == BspGame::quake && !layers.mips.empty() && layers.width >= 2) {
        backdrop.image = paint_layers(layers, TextureColors(world, texture));
    }
    if (!backdrop.image) {
        backdrop.image = paint_backdrop(2, [](const V3f& /*direction*/) { return SkyColor{92, 108, 132}; });
    }
    return backdrop;
}

Rgb color_above_horizon(const EnvironmentLight& backdrop) {
    constexpr std::size_t points = 256;
    const Image& image = *backdrop.image;
    Rgb sum(0);
    for (std::size_t i = 0; i < points; ++i) {
        const V2f at = r2_point(i) * V2f(V2i(image.width - 1, image.height / 2));
        const SkyColor color = sky_texel(image, static_cast<int>(at.x), static_cast<int>(at.y));
        sum += decode_srgb(Rgb(color[0], color[1], color[2]) / 255);
    }
    return sum / points;
}

}  // namespace raykiln::io::quake
