#pragma once

// What a scene shows, whichever way its reader arranges meshes, groups and colours.

#include <optional>

#include "io/text_files.h"
#include "raykiln/scene/placement.h"
#include "support/temp_folder.h"

namespace raykiln::test {

struct SurfacePoint {
    /// The material's times the vertices'.
    Rgb color{0};
    V2f uv{0};
    /// In the mesh's space, and zero if it has no normals.
    V3f normal{0};
    const Material* material = nullptr;
};

/// None unless a triangle passes within a thousandth of a unit of `point`.
inline std::optional<SurfacePoint> surface_at(const Scene& scene, const V3d& point) {
    for (const MeshInstance& instance : place_meshes(scene)) {
        const Mesh& mesh = scene.meshes[instance.mesh];
        for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
            std::array<V3d, 3> p;
            for (std::size_t k = 0; k < 3; ++k) {
                p[k] = V3d(mesh.positions[mesh.triangles[i][k]]) * instance.world_from_mesh - point;
            }
            const V3d normal = (p[1] - p[0]).cross(p[2] - p[0]);
            SurfacePoint found{.material = &scene.materials.at(mesh.materials[i])};
            bool is_inside = std::abs(normal.normalized().dot(p[0])) < 1e-3;
            for (std::size_t k = 0; k < 3; ++k) {
                const auto weight =
                    static_cast<float>(p[(k + 1) % 3].cross(p[(k + 2) % 3]).dot(normal) / normal.length2());
                const std::uint32_t vertex = mesh.triangles[i][k];
                const Rgba color = mesh.colors.empty() ? Rgba(1) : mesh.colors[vertex];
                is_inside = is_inside && weight >= -1e-6F;
                found.color += found.material->base_color.factor * Rgb(color.r, color.g, color.b) * weight;
                found.uv += mesh.uvs.empty() ? V2f(0) : mesh.uvs[vertex] * weight;
                found.normal += mesh.normals.empty() ? V3f(0) : mesh.normals[vertex] * weight;
            }
            if (is_inside) {
                return found;
            }
        }
    }
    return std::nullopt;
}

/// Fails the test if there is no surface.
inline SurfacePoint required_surface_at(const Scene& scene, const V3d& point) {
    const std::optional<SurfacePoint> found = surface_at(scene, point);
    CAPTURE(point);
    REQUIRE(found.has_value());
    return found.value_or(SurfacePoint{});
}

inline void check_color_at(const Scene& scene, const V3d& point, const Rgb& expected) {
    const Rgb color = required_surface_at(scene, point).color;
    CAPTURE(point, color, expected);
    CHECK((color - expected).length() < 0.002F);
}

inline void check_placed_bounds(const Scene& scene, const V3d& min, const V3d& max) {
    const Box3d bounds = placed_bounds(scene);
    CAPTURE(bounds.min - min, bounds.max - max);
    CHECK((bounds.min - min).length() + (bounds.max - max).length() < 1e-4);
}

/// The scene of a file that must give neither an error nor a warning.
inline Scene read_cleanly(const std::string& bytes, const std::filesystem::path& path) {
    Outcome outcome = try_reading(bytes, path);
    require_clean(outcome);
    return std::move(outcome.scene);
}

inline std::string seed_file(const std::string& name) {
    return file_contents(RAYKILN_SOURCE_DIR "/tests/fuzz/seeds/" + name);
}

}  // namespace raykiln::test
