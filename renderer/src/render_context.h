#pragma once

#include <memory>
#include <optional>

#include "camera/far_views.h"
#include "camera/projection.h"
#include "camera/subpixel_emitters.h"
#include "caustics/caustics.h"
#include "guiding/training.h"
#include "kernels.h"
#include "lights/distant_lights.h"
#include "lights/local_lights.h"
#include "lights/sun_shadow_map.h"
#include "media/media.h"
#include "raykiln/renderer/internal/prepared_scene.h"
#include "raykiln/scene/settings.h"

namespace raykiln {

/// How wide a pixel is at the start of its ray, and how that grows with distance.
struct PixelCone {
    float width = 0;
    float spread = 0;
};

/// The pixels of a tiny image count as smaller than they are.
[[nodiscard]] PixelCone find_pixel_cone(const Projection& projection);

/// All that stays the same throughout one picture: a prepared scene, and a view of it.
struct RenderContext {
    /// The settings must be sound.
    RenderContext(const PreparedScene& scene, const RenderSettings& render_settings);

    RenderSettings settings;
    PreparedScene prepared;
    accel::Isa isa = prepared.isa();
    Kernels kernels = kernels_for(isa);

    const Geometry& geometry = prepared.geometry();
    const MaterialTable& materials = prepared.materials();
    const Solids& solids = prepared.solids();
    Media media{prepared.scene(), geometry, solids};
    const LocalLights& local_lights = prepared.local_lights();
    const DistantLights& distant_lights = prepared.distant_lights();
    /// Null where there is none.
    const SunShadowMap* sun_shadow_map =
        prepared.sun_shadow_map().depths.empty() ? nullptr : &prepared.sun_shadow_map();

    Projection projection{settings.camera, settings.size, geometry.origin()};
    float large_face_size = find_large_face_size(geometry, projection, isa);
    SubpixelEmitters subpixel_emitters{projection, settings, geometry, materials, local_lights};
    PixelCone pixel_cone = find_pixel_cone(projection);

    /// What the camera's rays start inside, if that is the same for all.
    std::optional<Interior> camera_interior{};
    /// Rays that glass has mirrored and that leave above this cosine to the view see the background.
    float background_cosine = 1;
    /// Takes the scaling by refraction out of their throughput.
    float background_scale = 1;

    /// Null if paths find all the light by themselves.
    std::unique_ptr<Caustics> caustics{};
    std::unique_ptr<GuideTrainer> guides = std::make_unique<GuideTrainer>();

    /// Moves the start of a far camera's rays back to before any surface or medium.
    void restart_far_rays(std::span<accel::Ray> rays) const;

    /// Whether paths carry what `path_state.h` describes.
    [[nodiscard]] bool tracks_path_state() const {
        return !solids.empty() || media.any_participate() || caustics ||
               ((settings.has_coverage() || settings.shadow_catcher) && materials.any_glass());
    }

    /// A number for the glass of a face: its solid's, or for a sheet one of its material's.
    [[nodiscard]] std::uint32_t refractor_at(const accel::Hit& hit) const {
        const std::uint32_t solid = solids.at(hit);
        return solid != no_solid ? solid
                                 : static_cast<std::uint32_t>(solids.size()) + geometry.material_at(hit);
    }

    /// That of the lamp which a local light is part of, as the caustics count it.
    [[nodiscard]] float lamp_area(std::uint32_t light) const {
        return local_lights.lamp_areas[light] * caustics->lamp_scale;
    }

    [[nodiscard]] const Material& material_at(const accel::Hit& hit) const {
        return materials[geometry.material_at(hit)];
    }
};

}  // namespace raykiln
