#pragma once

// A scene's nested groups, as seen from the world.

#include <cstdint>
#include <vector>

#include "raykiln/scene/scene.h"

namespace raykiln {

struct MeshInstance {
    /// An index into `Scene::meshes`.
    std::uint32_t mesh = 0;
    M44d world_from_mesh{};
};

/// The most meshes, and the most lights, that a scene may place.
inline constexpr std::uint64_t max_placed_objects = 20'000'000;
/// The most groups that a scene may place, at all depths together.
inline constexpr std::uint64_t max_placed_groups = 100'000'000;

/// Throws `Error` for a scene past these limits, or one that names a mesh or group that it may not. It counts
/// without expanding anything, and all functions below start with it.
void check_placements(const Scene& scene);

/// Every placement of every mesh: depth first, a group's own meshes before those that it places.
[[nodiscard]] std::vector<MeshInstance> place_meshes(const Scene& scene);

/// Every placement of every light, in the same order. Positions and directions move; strengths do not change.
[[nodiscard]] std::vector<Light> place_lights(const Scene& scene);

/// The bounds of all placed triangles; empty if there are none.
[[nodiscard]] Box3d placed_bounds(const Scene& scene);

[[nodiscard]] std::uint64_t placed_triangle_count(const Scene& scene);

/// Exact, except that a large mesh at very many uneven scales is measured to about four digits.
[[nodiscard]] double placed_area(const Scene& scene);

}  // namespace raykiln
