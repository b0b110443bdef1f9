#pragma once

#include <array>
#include <cstdint>

#include "mesh_view.h"
#include "tree.h"

namespace raykiln::accel::build {

/// Writes the records of up to four faces, which `no_id` follows.
void write_records(const MeshView& mesh, const std::array<std::uint32_t, leaf_width>& faces,
                   const Vec3& centre, Leaf& leaf);

}  // namespace raykiln::accel::build
