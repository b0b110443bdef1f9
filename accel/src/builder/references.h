#pragma once

// The builder's input: a box for each primitive, in a space of the builder's own.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "builder/box.h"
#include "huge_array.h"
#include "mesh_view.h"
#include "vec3d.h"

namespace raykiln::accel::builder {

/// The box of a primitive, or of a piece of one, with the primitive's number in a spare lane.
class Reference {
public:
    Reference() = default;
    Reference(const Box& box, std::uint32_t id) : box_(box) {
        box_.lower[3] = std::bit_cast<float>(id + id_offset);
        box_.upper[3] = 0;
    }

    [[nodiscard]] const Box& box() const { return box_; }
    [[nodiscard]] std::uint32_t id() const { return std::bit_cast<std::uint32_t>(box_.lower[3]) - id_offset; }

private:
    /// Makes the lane an ordinary float, since arithmetic on denormals is slow.
    static constexpr std::uint32_t id_offset = 0x30000000;
    Box box_;
};

/// The exact box of a face, in the mesh's own space.
inline Box corner_box(const MeshView& mesh, std::size_t face) {
    Box box;
    for (std::size_t i = 0; i < 3; ++i) {
        box.extend(to_float4(mesh.corner(face, i)));
    }
    return box;
}

/// Boxes in build space: coordinates relative to `centre`, times `scale`. The scale is a power of two, chosen
/// so that sums of areas neither overflow nor vanish in single precision, however large or small the scene.
struct References {
    Vec3 centre{};
    float scale = 1;
    /// The largest magnitude of a coordinate relative to the centre, before scaling.
    float radius = 0;
    std::size_t count = 0;
    /// Two arrays of one size, between which partitions go back and forth. The first starts with the `count`
    /// references; the room behind them is for the duplicates of spatial splits.
    HugeArray<Reference> items;
    HugeArray<Reference> scratch;
};

/// A point in the midst of the geometry if that lies far from the origin, and otherwise zero.
[[nodiscard]] Vec3 choose_centre(const MeshView& mesh);
[[nodiscard]] Vec3 choose_centre(std::span<const Box3d> instances);

/// Leaves out what no ray can hit.
[[nodiscard]] References make_references(const MeshView& mesh, const Vec3& centre, std::size_t spare_room);
[[nodiscard]] References make_references(std::span<const Box3d> instances, const Vec3& centre);

}  // namespace raykiln::accel::builder
