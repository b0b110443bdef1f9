#pragma once

#include <cstdint>
#include <vector>

#include "corners.h"
#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/scene.h"

namespace raykiln {

/// A surface whose GGX alpha is below this is perfectly smooth: floats no longer resolve its lobe.
inline constexpr float min_alpha = 1e-3F;

/// Far beyond any real index, and safe to square and to invert.
inline constexpr float max_ior = 1000;

inline constexpr float clearcoat_ior = 1.5F;

/// The bits of `MaterialRecord::traits`.
enum class Trait : std::uint32_t {
    /// There is more to it than Lambert.
    layered = 1U << 0U,
    /// It varies over the surface, so that `MaterialTable::at` must give it.
    textured = 1U << 1U,
    normal_mapped = 1U << 2U,
    unlit = 1U << 3U,
    emits_from_back = 1U << 4U,
    thin = 1U << 5U
};

/// A material at one point, within its physical range. Kernels load it in groups of four words.
struct alignas(64) MaterialRecord {
    /// For an unlit surface, the colour that it shows.
    Rgb base_color{0};
    std::uint32_t traits = 0;

    Rgb emission{0};

    alignas(16) Rgb specular_color{0};
    float specular = 0;

    float metallic = 0;
    float roughness = 0;
    float transmission = 0;
    float ior = 1;

    /// What the normal maps say, in tangent space until `apply_normal_maps`. Zero without a map.
    V3f normal{0};
    float clearcoat = 0;

    V3f clearcoat_normal{0};
    float clearcoat_roughness = 0;

    /// Zero unless it is a solid that light can enter.
    Rgb absorption{0};

    [[nodiscard]] bool has(Trait trait) const { return (traits & static_cast<std::uint32_t>(trait)) != 0; }
};

/// A scene's materials, ready for shading.
class MaterialTable {
public:
    /// The scene must outlive the table. Throws `Error` for a texture that is absent or malformed.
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

    [[nodiscard]] MaterialRecord at(const FacePoint& point) const;

    /// How much of the surface is there: 1 if it is opaque, and 0 or 1 for a cut-out.
    [[nodiscard]] float coverage(const FacePoint& point) const;

    /// The emission times the coverage, which is what a light sample counts.
    [[nodiscard]] Rgb emitted(const FacePoint& point) const;

private:
    const Scene* scene_;
    std::vector<MaterialRecord> records_;
    std::uint32_t traits_ = 0;
    bool any_absorbing_ = false;
};

}  // namespace raykiln
