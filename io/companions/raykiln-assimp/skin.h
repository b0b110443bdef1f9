#pragma once

#include <assimp/mesh.h>

#include <span>

#include "raykiln/scene/mesh.h"

namespace raykiln::io::assimp {

/// Moves `vertices`, which are those of `source`, to where its bones hold them in the world.
/// `world_from_mesh` has a matrix for each bone, and `world_from_unbound` places the vertices that have none.
/// The new positions are measured from the origin that this returns.
[[nodiscard]] V3d pose_skin(Mesh& vertices, const aiMesh& source, std::span<const M44d> world_from_mesh,
                            const M44d& world_from_unbound);

}  // namespace raykiln::io::assimp
