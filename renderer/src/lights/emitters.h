#pragma once

// Which faces are sampled as lights. Paths find the other glowing ones by themselves.

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "geometry/geometry.h"
#include "materials/material_table.h"
#include "raykiln/scene/diagnostics.h"

namespace raykiln {

struct EmittingFace {
    std::uint32_t face = 0;
    /// The mean over the face of the `brightness` of its radiance.
    float brightness = 0;
};

struct MeshEmitters {
    /// One of the mesh's instances.
    std::uint32_t instance = 0;
    std::vector<EmittingFace> faces{};
    /// For each face of the mesh, its position in `faces`, or `no_light`.
    std::vector<std::uint32_t> rank_of_face{};
};

/// Meshes with no such face are left out.
using Emitters = std::unordered_map<const Mesh*, MeshEmitters>;

[[nodiscard]] Emitters find_emitters(const Geometry& geometry, const MaterialTable& materials,
                                     const Kernels& kernels, Warnings& warnings);

/// Whether `emitted_radiance` is other than the material's emission factor.
[[nodiscard]] bool emission_varies(const Material& material);

}  // namespace raykiln
