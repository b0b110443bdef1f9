#pragma once

#include <array>
#include <cstdint>

#include "mesh_view.h"
#include "tree.h"

namespace raykiln::accel::build {

/// The records of one to four faces, which `no_id` follows.
[[nodiscard]] Leaf make_leaf_block(const MeshView& mesh, const std::array<std::uint32_t, leaf_width>& faces,
                                   const Vec3& centre);

}  // namespace raykiln::accel::build
