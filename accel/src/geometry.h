#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "mesh_view.h"
#include "tree.h"

namespace raykiln::accel {

/// What a `Bvh` holds: a tree over the faces of one mesh, or over placements of such trees.
struct detail::Geometry {
    Tree tree;
    /// The most references that a traversal holds at once, through both levels.
    std::size_t stack_size = 0;

    MeshView mesh;
    bool borrows_arrays = false;
    /// What `mesh` refers to, unless the caller's arrays are borrowed.
    std::vector<float> positions;
    std::vector<std::uint32_t> indices;
    std::vector<FaceVisibility> visibility;

    bool instanced = false;
    std::size_t instance_count = 0;
    /// Each mesh that is placed, once.
    std::vector<std::shared_ptr<const Geometry>> meshes;

    [[nodiscard]] const PlacedMesh& instance(std::size_t number) const {
        return tree.blocks[number].instance;
    }
};

}  // namespace raykiln::accel
