#pragma once

#include <cstdint>
#include <vector>

#include "geometry/corners.h"
#include "materials/texture_lookup.h"
#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/internal/limits.h"
#include "raykiln/scene/scene.h"

namespace raykiln {

/// A surface whose GGX alpha is below this is perfectly smooth: floats no longer resolve its lobe.
inline constexpr float min_alpha = 1e-3F;

inline constexpr float clearcoat_ior = 1.5F;

/// What a texture can vary.
enum class Parameter : std::uint32_t {
    base_color,
    emission,
    lightmap,
    metallic,
    roughness,
    specular,
    specular_color,
    ior,
    transmission,
    clearcoat,
    clearcoat_roughness,
    normal_map,
    clearcoat_normal_map,
    count
};

inline constexpr auto parameter_count = static_cast<std::uint32_t>(Parameter::count);

/// The bits of `MaterialRecord::traits`.
enum class Trait : std::uint32_t {
    /// One bit for each parameter.
    textured = (1U << parameter_count) - 1,
    /// There is more to it than Lambert.
    layered = 1U << 16U,
    unlit = 1U << 17U,
    emits_from_back = 1U << 18U,
    thin = 1U << 19U
};

[[nodiscard]] constexpr Trait textured(Parameter parameter) {
    return static_cast<Trait>(1U << static_cast<std::uint32_t>(parameter));
}

/// A material's values, within their physical ranges, or the factors of their textures. Kernels load it in
/// groups of four words.
struct alignas(64) MaterialRecord {
    Rgb base_color{0};
    std::uint32_t traits = 0;

    Rgb emission{0};
    float normal_scale = 0;

    Rgb specular_color{0};
    float specular = 0;

    float metallic = 0;
    float roughness = 0;
    float transmission = 0;
    float ior = 1;

    float clearcoat = 0;
    float clearcoat_roughness = 0;
    float clearcoat_normal_scale = 0;

    alignas(16) Rgb lightmap{1};

    /// Zero unless it is a solid that light can enter.
    alignas(16) Rgb absorption{0};

    [[nodiscard]] bool has(Trait trait) const { return (traits & static_cast<std::uint32_t>(trait)) != 0; }
};

/// A scene's materials, ready for shading.
class MaterialTable {
public:
    /// The scene must outlive the table.
    MaterialTable(const Scene& scene, Warnings& warnings);

    [[nodiscard]] const Scene& scene() const { return *scene_; }

    /// Without textures and vertex colours.
    [[nodiscard]] const MaterialRecord& operator[](std::uint32_t material) const {
        return records_[material];
    }
    [[nodiscard]] const std::vector<MaterialRecord>& records() const { return records_; }

    [[nodiscard]] bool any_have(Trait trait) const {
        return (traits_ & static_cast<std::uint32_t>(trait)) != 0;
    }

    /// Whether any material is a solid that absorbs.
    [[nodiscard]] bool any_absorbing() const { return any_absorbing_; }

    [[nodiscard]] const std::vector<TextureRecord>& textures() const { return textures_; }
    /// For each material, the texture of each parameter.
    [[nodiscard]] const std::vector<std::uint32_t>& texture_numbers() const { return texture_numbers_; }

    /// With textures and vertex colours, but no normal maps. An unlit base colour includes the lightmap. This
    /// is for the hit filter; shading does the same across lanes.
    [[nodiscard]] MaterialRecord at(const FacePoint& point) const;

    /// How much of the surface is there: 1 if it is opaque, and 0 or 1 for a cut-out.
    [[nodiscard]] float coverage(const FacePoint& point) const;

    /// The emission times the coverage, which is what a light sample counts.
    [[nodiscard]] Rgb emitted(const FacePoint& point) const;

private:
    const Scene* scene_;
    std::vector<MaterialRecord> records_;
    std::vector<TextureRecord> textures_;
    std::vector<std::uint32_t> texture_numbers_;
    std::uint32_t traits_ = 0;
    bool any_absorbing_ = false;
};

}  // namespace raykiln
