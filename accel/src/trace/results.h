#pragma once

// From what a kernel found to what the caller gets.

#include "trace/query.h"

namespace raykiln::accel {

/// The mesh that an instance number stands for.
inline const Geometry& mesh_of(const Geometry& top, std::uint32_t instance) {
    return top.instanced ? *top.instance(instance).mesh : top;
}

/// In the mesh's own space; zero for a sliver.
inline Vec3 record_normal(const Tree& tree, std::uint32_t record) {
    const auto& rows = tree.blocks[record / leaf_width].leaf.rows;
    const std::size_t triangle = record % leaf_width;
    return {rows[0][triangle], rows[1][triangle], rows[2][triangle]};
}

/// Any hit or miss, in full.
[[nodiscard]] Hit make_hit(const Geometry& top, const Nearest& nearest, float t_scale);

}  // namespace raykiln::accel
