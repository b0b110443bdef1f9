#include "formats/quake/drawing/atlas.h"

#include <cmath>

#include "raykiln/scene/internal/bsp_faces.h"

namespace raykiln::io::quake {
namespace {

/// The black corner, which also keeps the image from being empty.
constexpr int black_side = 2;

V2i size_of(const BspLightmap& map) { return {static_cast<int>(map.width), static_cast<int>(map.height)}; }

}  // namespace

/// In rows, the tallest first. Each lightmap has a border of one texel, for corners just outside its samples.
V2i LightmapAtlas::pack() {
    std::vector<std::uint32_t> order;
    double area = 0;
    int width = black_side;
    for (std::uint32_t face = 0; face < world_.faces.size(); ++face) {
        if (const BspLightmap& map = world_.faces[face].lightmap; map.first_sample != bsp_none) {
            order.push_back(face);
            area += (map.width + 2.0) * (map.height + 2.0);
            width = std::max(width, size_of(map).x + 2);
        }
    }
    width = std::max(width, static_cast<int>(std::sqrt(area)));
    std::stable_sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
        return world_.faces[a].lightmap.height > world_.faces[b].lightmap.height;
    });
    V2i next(black_side, 0);
    int height = black_side;
    for (const std::uint32_t face : order) {
        const V2i size = size_of(world_.faces[face].lightmap) + V2i(2);
        if (next.x + size.x > width) {
            next = {0, height};
        }
        places_[face] = next + V2i(1);
        next.x += size.x;
        height = std::max(height, next.y + size.y);
    }
    return {width, height};
}

LightmapAtlas::LightmapAtlas(const BspWorld& world, const BakedLight& light)
    : world_(world), places_(world.faces.size(), V2i(0)) {
    const V2i size = pack();
    std::vector<std::uint16_t> texels(std::size_t{3} * size.x * size.y);
    for (std::size_t i = 0; i < world.faces.size(); ++i) {
        const BspFace& face = world.faces[i];
        const V2i samples = size_of(face.lightmap);
        for (int y = -1; y <= samples.y && face.lightmap.first_sample != bsp_none; ++y) {
            std::uint16_t* texel =
                &texels[3 * (static_cast<std::size_t>(places_[i].y + y) * size.x + places_[i].x - 1)];
            for (int x = -1; x <= samples.x; ++x) {
                const Rgb level =
                    light.level(face, std::clamp(x, 0, samples.x - 1), std::clamp(y, 0, samples.y - 1));
                for (int c = 0; c < 3; ++c) {
                    *texel++ = std::lround(std::min(level[c] / greatest_level, 1.0F) * UINT16_MAX);
                }
            }
        }
    }
    image_ = std::make_shared<const Image>(Image{size.x, size.y, 3, std::move(texels)});
}

V2f LightmapAtlas::uv(std::uint32_t face, const V3f& point) const {
    const BspLightmap& map = world_.faces[face].lightmap;
    Imath::V2d texel(black_side / 2.0);
    if (map.first_sample != bsp_none) {
        texel = {places_[face].x + 0.5 + std::clamp<double>(along(map.axes[0], point), -1, map.width),
                 places_[face].y + 0.5 + std::clamp<double>(along(map.axes[1], point), -1, map.height)};
    }
    return V2f(Imath::V2d(texel.x / image_->width, 1 - texel.y / image_->height));
}

}  // namespace raykiln::io::quake
