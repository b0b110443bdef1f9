#pragma once

#include <string>
#include <vector>

#include "formats/quake/map/entities.h"
#include "report.h"

namespace raykiln::io::quake {

enum class RenderMode : std::uint8_t { normal, flat_color, glass, additive, invisible };

/// A model where an entity puts it, and how that wants it drawn.
struct ModelInstance {
    std::uint32_t model = 0;
    /// The entity's `targetname`, or else its class and model, as in `func_door*3`.
    std::string name = "worldspawn";
    M44f world_from_model{};
    RenderMode mode = RenderMode::normal;
    float opacity = 1;
    /// For a flat colour; sRGB-encoded.
    Rgb color{0};
    bool casts_shadow = true;

    /// That of one of the model's faces, in the world.
    [[nodiscard]] V3f normal_of(const BspWorld& world, const BspFace& face) const;
};

/// The world, and the brush models of a single-player game on normal skill, without triggers and the like.
[[nodiscard]] std::vector<ModelInstance> choose_instances(const BspWorld& world, const Entities& entities,
                                                          Report& report);

/// Calls `visit(instance, index of the face)` for each face that has three corners or more.
template <class Visit>
void for_each_face(const BspWorld& world, std::span<const ModelInstance> instances, const Visit& visit) {
    for (const ModelInstance& instance : instances) {
        const BspRange faces = world.models[instance.model].faces;
        for (std::uint32_t face = faces.first; face < faces.first + faces.count; ++face) {
            if (world.faces[face].corners.count >= 3) {
                visit(instance, face);
            }
        }
    }
}

}  // namespace raykiln::io::quake
