#pragma once

// Files do not say which faces bound one solid, so that is found from how they join.

#include <cstdint>
#include <vector>

#include "geometry/geometry.h"

namespace raykiln {

/// Connected faces of solid materials, in the space of their mesh.
struct Shell {
    /// That of its first face.
    std::uint32_t material = 0;
    Box3f bounds{};
    double area = 0;
    /// The sum of the faces' normals times their areas, which is zero for a closed surface.
    V3d area_vector{0};
    /// Negative if the faces point inwards.
    double volume = 0;

    /// Cracks and small holes are overlooked.
    [[nodiscard]] bool is_closed() const { return area_vector.length() <= 0.01 * area; }
    /// Whether it is too flat to have an inside of its own.
    [[nodiscard]] bool is_flat() const { return area_vector.length() > 0.5 * area; }
};

struct MeshShells {
    std::vector<Shell> shells{};
    /// For each face of the mesh, or `no_solid`. Empty if there are no shells.
    std::vector<std::uint32_t> shell_of_face{};
};

/// The unit vector along a placed shell's `area_vector`.
[[nodiscard]] inline V3f facing_of(const Shell& shell, const Transform& transform) {
    return transform.normal(shell.area_vector.normalized()).normalized() *
           (transform.mirrored ? -1.0F : 1.0F);
}

/// Of the mesh of one of the geometry's instances.
[[nodiscard]] MeshShells find_shells(const Geometry& geometry, std::uint32_t instance,
                                     const std::vector<Material>& materials);

}  // namespace raykiln
