#pragma once

#include "camera/far_views.h"
#include "camera/projection.h"
#include "camera/subpixel_emitters.h"
#include "kernels.h"
#include "lights/distant_lights.h"
#include "lights/local_lights.h"
#include "lights/sun_shadow_map.h"
#include "raykiln/renderer/internal/prepared_scene.h"
#include "raykiln/scene/settings.h"

namespace raykiln {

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
    const LocalLights& local_lights = prepared.local_lights();
    const DistantLights& distant_lights = prepared.distant_lights();
    /// Null where there is none.
    const SunShadowMap* sun_shadow_map =
        prepared.sun_shadow_map().depths.empty() ? nullptr : &prepared.sun_shadow_map();

    Projection projection{settings.camera, settings.size, geometry.origin()};
    float large_face_size = find_large_face_size(geometry, projection, isa);
    SubpixelEmitters subpixel_emitters{projection, settings, geometry, materials, local_lights};

    [[nodiscard]] const Material& material_at(const accel::Hit& hit) const {
        return materials[geometry.material_at(hit)];
    }
};

}  // namespace raykiln
