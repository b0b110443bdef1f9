#pragma once

#include <cstdint>
#include <vector>

#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/scene.h"

namespace raykiln {

/// A material at one point, within its physical range. Kernels load it in groups of four words.
struct alignas(64) MaterialRecord {
    Rgb base_color{0};
    /// Not 0 if there is more to it than Lambert.
    std::uint32_t layered = 0;

    Rgb emission{0};
    /// Not 0 if the values vary over the surface, so that `MaterialTable::at` must give them.
    std::uint32_t textured = 0;

    /// The coat's reflectance at normal incidence.
    Rgb coat_f0{0};
    float specular = 0;

    float metallic = 0;
    float roughness = 0;
    float transmission = 0;
    float ior = 1;
};

/// A scene's materials, ready for shading.
class MaterialTable {
public:
    /// The scene must outlive the table. Throws `Error` for a texture that is absent or malformed.
    MaterialTable(const Scene& scene, Warnings& warnings);

    /// Without textures.
    [[nodiscard]] const MaterialRecord& operator[](std::uint32_t material) const {
        return records_[material];
    }

    [[nodiscard]] MaterialRecord at(std::uint32_t material, V2f uv) const;

    /// Whether any material may need more than Lambert.
    [[nodiscard]] bool any_layered() const { return any_layered_; }

private:
    const Scene* scene_;
    std::vector<MaterialRecord> records_;
    bool any_layered_ = false;
};

}  // namespace raykiln
