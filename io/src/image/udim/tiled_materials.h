#pragma once

// A material with tiled maps becomes one material for each tile that its triangles lie in. So each tile keeps
// its own size, no lookup reaches another tile, and the renderer and the scene writers see only ordinary
// textures.

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "image/material_maps.h"

namespace raykiln::io {

struct TileMaterial {
    MappedMaterial mapped{};
    /// The index of the material that it was made from.
    std::size_t original = 0;
    /// For each of its maps that is tiled, whether there is a file for this tile.
    std::map<MapRole, bool> has_tile{};
};

/// Returns what to append to the scene's materials: one for each of `materials`, and then those of further
/// tiles. It cuts the scene's triangles at the borders of tiles, and gives each its tile's material.
[[nodiscard]] std::vector<TileMaterial> split_by_tiles(std::span<const MappedMaterial> materials,
                                                       Scene& scene, Report& report);

}  // namespace raykiln::io
