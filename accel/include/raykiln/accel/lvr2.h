#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace raykiln::accel {

/// A binary tree in the flat layout of lvr2's `BVHTree`, for ray casters that read those arrays. Nodes are
/// numbered depth first, parent before children and left before right; the root is node 0.
struct Lvr2Tree {
    /// Six floats a node: the least and greatest x, then y, then z, of the corners below it.
    std::vector<float> limits;
    /// Four numbers a node. An inner node has `0, left, right, 0`; a leaf has `0x80000000 | count, 0, 0,
    /// first`, where `first` is a position in `triangle_index_list`.
    std::vector<std::uint32_t> indexes_or_trilists;
    /// The leaves' face numbers, in node order. Each face that can be hit is there once.
    std::vector<std::uint32_t> triangle_index_list;
    /// Sixteen floats for every face, in input order: the planes `v . p = d` of the face and of its three
    /// edges, each as a unit vector `v`, then `d`. The edges run from corner 0 to 1, 1 to 2 and 2 to 0, and
    /// their vectors point inwards. A face without area, or with a corner that is not finite, has planes that
    /// enclose nothing.
    std::vector<float> intersection_data;
    /// The most edges between the root and a leaf. A stack that takes both children needs one entry more.
    std::size_t max_depth = 0;
};

/// Builds that tree over a mesh. The arrays, the errors and the use of threads are as for `Bvh`.
[[nodiscard]] Lvr2Tree export_lvr2(std::span<const float> positions, std::span<const std::uint32_t> indices);

}  // namespace raykiln::accel
