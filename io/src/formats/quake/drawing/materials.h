#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "formats/quake/drawing/atlas.h"
#include "formats/quake/lights/albedo.h"
#include "formats/quake/lights/rig.h"
#include "raykiln/scene/scene.h"

namespace raykiln::io::quake {

/// What traced materials need to know.
struct TracedLighting {
    Rig rig;
    Albedo albedo;
};

/// Adds materials and their textures to a scene as faces ask for them. All arguments must outlive this.
class Materials {
public:
    /// Either `tracing` or `atlas` is null.
    Materials(const BspWorld& world, const Entity& worldspawn, TextureColorCache& color_cache,
              const TracedLighting* tracing, const LightmapAtlas* atlas, Scene& scene, Report& report);

    /// Nothing for a face that is not drawn.
    [[nodiscard]] std::optional<std::uint32_t> surface(const ModelInstance& instance, const BspFace& face);

    /// For the face of a texture light, an unseen layer to put in front of it. The face itself keeps the
    /// colours that it has in the game, however strong its light.
    [[nodiscard]] std::optional<std::uint32_t> emitting_layer(const BspFace& face);

private:
    /// Which texels an image has, and how bright.
    enum class Layer : std::uint8_t { whole, diffuse, glow };

    [[nodiscard]] std::string texture_name(const BspFace& face) const;
    [[nodiscard]] Material make_surface(const ModelInstance& instance, const BspFace& face);
    void set_colors(Material& material, const ModelInstance& instance, const BspFace& face);
    [[nodiscard]] Textured<Rgb> color(std::uint32_t texture, Layer layer);
    [[nodiscard]] ColorMapping mapping(Layer layer) const;
    [[nodiscard]] float liquid_opacity(const std::string& name) const;
    [[nodiscard]] std::uint32_t add(Texture texture);

    const BspWorld& world_;
    TextureColorCache& color_cache_;
    const TracedLighting* tracing_;
    Scene& scene_;
    Report& report_;
    /// Of water, slime, lava and teleporters.
    std::array<float, 4> liquid_opacities_{};
    Textured<Rgb> lightmap_{};
    std::map<std::tuple<std::uint32_t, bool, RenderMode, float, float, float, float, bool>, std::uint32_t>
        surfaces_;
    std::map<std::uint32_t, std::uint32_t> emitting_layers_;
    std::map<std::pair<std::uint32_t, Layer>, std::uint32_t> textures_;
};

}  // namespace raykiln::io::quake
