#include "formats/quake/lights/albedo.h"

#include <map>

#include "raykiln/scene/internal/bsp_faces.h"

namespace raykiln::io::quake {
namespace {

constexpr float greatest_albedo = 0.9F;
constexpr float greatest_albedo_gain = 6;
/// The share of the map's area that may be held back.
constexpr double held_share = 0.01;
/// Above this mean, bounced light would wash out the designer's shadows.
constexpr double greatest_mean_albedo = 0.3;

}  // namespace

Albedo::Albedo(const BspWorld& world, std::span<const ModelInstance> instances,
               TextureColorCache& color_cache) {
    std::map<std::uint32_t, double> area_of_texture;
    for_each_face(world, instances, [&](const ModelInstance& instance, std::uint32_t index) {
        const BspFace& face = world.faces[index];
        const BspTextureKind kind = kind_of(world, face);
        if (instance.mode == RenderMode::normal &&
            (kind == BspTextureKind::solid || kind == BspTextureKind::masked)) {
            area_of_texture[face.texture] += area_of(world, face);
        }
    });
    std::array<double, 256> area_of_peak{};
    double total = 0;
    double reflected = 0;
    for (const auto& [texture, area] : area_of_texture) {
        for (const PaletteEntry& palette_entry : color_cache[texture].entries()) {
            const double inked = palette_entry.glows ? 0 : area * palette_entry.share;
            area_of_peak[byte_of(peak_of(palette_entry.color))] += inked;
            total += inked;
            reflected += inked * brightness_of(palette_entry.color);
        }
    }
    if (reflected <= 0) {
        return;
    }
    std::size_t peak = area_of_peak.size() - 1;
    for (double held = area_of_peak[peak]; peak > 1 && held < held_share * total;) {
        held += area_of_peak[--peak];
    }
    const double gain = std::min(greatest_albedo * 255.0 / static_cast<double>(peak),
                                 greatest_mean_albedo * total / reflected);
    gain_ = static_cast<float>(std::clamp<double>(gain, 1, greatest_albedo_gain));
}

Rgb Albedo::operator()(const PaletteEntry& palette_entry) const {
    return palette_entry.glows
               ? Rgb(0)
               : palette_entry.color *
                     std::min(gain_, greatest_albedo / std::max(peak_of(palette_entry.color), 1e-6F));
}

}  // namespace raykiln::io::quake
