#pragma once

// A tree for choosing among many lights by what each may give a point (Conty Estevez and Kulla 2018,
// "Importance sampling of many lights with adaptive tree splitting"). Ours has 16 children to a node, which
// are weighed side by side, and bounds directions by linear functions, which need no angles.

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "geometry/corners.h"
#include "simd/columns.h"

namespace raykiln {

/// What the tree needs to know of a light.
struct LightBounds {
    /// All the same for a point.
    Corners<V3f> corners{};
    /// The flux over 4 pi. A light with none is left out.
    double power = 0;
    /// It shines only toward the unit vectors w with `dot(axis, w) + spread > 0`.
    V3f axis{0};
    float spread = 1;
    /// How many times sooner than on its axis it reaches its full intensity.
    float steepness = 1;
    float range = std::numeric_limits<float>::infinity();
    float softening = 0;
};

inline constexpr std::uint32_t light_tree_width = 16;

/// Stands for no light, and for no place in the tree.
inline constexpr std::uint32_t no_light = 0xFFFFFFFF;

/// Marks a child as a light's number, not a node's.
inline constexpr std::uint32_t light_bit = 0x80000000;

/// A cluster of lights for each child. Unused children have no intensity.
struct alignas(64) LightNode {
    using Row = std::array<float, light_tree_width>;

    Columns3<light_tree_width> centre{};
    /// Half the sides of a box about the centre that holds the cluster.
    Columns3<light_tree_width> extent{};
    /// At `centre + w`, the share of the intensity is `(dot(axis, w) + offset) / |w| + spread`, kept in
    /// [0, 1]. It is 0 only where no light of the cluster shines.
    Columns3<light_tree_width> axis{};
    Row offset{};
    Row spread{};
    Row intensity{};
    /// Closer than this, the distance to the centre says little of that to the lights.
    Row near_squared{};
    std::array<std::uint32_t, light_tree_width> child{};
    /// The cluster's `Falloff`.
    Row softening_squared{};
    Row inverse_range_squared{};
};

/// A place is the number of a node times the width, plus that of a child.
struct LightTree {
    /// The first is the root. None if no light has any power.
    std::vector<LightNode> nodes{};
    std::uint32_t root_children = 0;
    /// `no_light` for the root, and for a light that was left out.
    std::vector<std::uint32_t> place_of_node{};
    std::vector<std::uint32_t> place_of_light{};
    /// Whether any light has a range or a softening.
    bool has_falloff = false;
};

[[nodiscard]] LightTree build_light_tree(std::span<const LightBounds> lights);

}  // namespace raykiln
