#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "raykiln/accel/bvh.h"

namespace raykiln::accel {

/// The arrays of a mesh, wherever they are kept.
struct MeshView {
    std::span<const float> positions;
    std::span<const std::uint32_t> indices;
    std::span<const FaceVisibility> visibility;

    [[nodiscard]] std::size_t face_count() const { return indices.size() / 3; }

    [[nodiscard]] Vec3 corner(std::size_t face, std::size_t i) const {
        const float* p = &positions[std::size_t{3} * indices[3 * face + i]];
        return {p[0], p[1], p[2]};
    }
};

/// Throws `std::invalid_argument`, naming the place, for an array of the wrong length, an index out of range
/// or a finite coordinate above `max_coordinate`.
void validate(const MeshView& mesh);

}  // namespace raykiln::accel
