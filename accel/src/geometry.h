#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "lazy.h"
#include "mask_table.h"
#include "mesh_view.h"
#include "tree.h"

namespace raykiln::accel {

struct LeafCorners;
struct Rim;

/// What a `Bvh` holds: a tree over the faces of one mesh, or over placements of such trees.
struct detail::Geometry {
    Tree tree;
    /// The most references that a traversal holds at once, through both levels.
    std::size_t stack_size = 0;

    /// The middle and half the side of a cube around it all. Unlike the bounds of a tree over instances, it
    /// does not depend on the quality of their trees, so hits may depend on it.
    Vec3 middle{};
    float reach = 0;

    /// Whether any face, of this mesh or of those that are placed, has other than the default visibility.
    bool has_masks = false;

    MeshView mesh;
    MaskTable masks;
    bool borrows_arrays = false;
    /// What `mesh` refers to, unless the caller's arrays are borrowed.
    std::vector<float> positions;
    std::vector<std::uint32_t> indices;
    std::vector<FaceVisibility> visibility;

    bool instanced = false;
    std::size_t instance_count = 0;
    /// Each mesh that is placed, once.
    std::vector<std::shared_ptr<const Geometry>> meshes;

    /// What only queries of points need.
    Lazy<HugeArray<LeafCorners>> corners;
    Lazy<Rim> rim;

    [[nodiscard]] const PlacedMesh& instance(std::size_t number) const {
        return tree.blocks[number].instance;
    }
};

}  // namespace raykiln::accel
