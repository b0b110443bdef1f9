#pragma once

#include <array>
#include <optional>
#include <vector>

#include "formats/viewbsp/document.h"

namespace raykiln::io::viewbsp {

/// A point in the file's coordinates, and its position in a texture, in texels from the top left.
struct Correspondence {
    V3d point;
    Imath::V2d texel;
};

/// For each face its correspondences: three, or in `.aod` one for each corner, in the face's order. A face
/// without a texture has none, and so has, with a warning, one whose block is missing or damaged.
[[nodiscard]] std::vector<std::vector<Correspondence>> correspondences_of_faces(const Document& document,
                                                                                Report& report);

/// The affine map from the plane of a face to its texture.
class TextureMapping {
public:
    /// None if the points are in line, give or take `tolerance`.
    static std::optional<TextureMapping> through(const std::array<Correspondence, 3>& corners,
                                                 double tolerance);

    [[nodiscard]] Imath::V2d texel_at(const V3d& point) const {
        const V3d offset = point - origin_.point;
        return origin_.texel + Imath::V2d(u_gradient_.dot(offset), v_gradient_.dot(offset));
    }

private:
    TextureMapping(const Correspondence& origin, const V3d& u_gradient, const V3d& v_gradient)
        : origin_(origin), u_gradient_(u_gradient), v_gradient_(v_gradient) {}

    Correspondence origin_;
    V3d u_gradient_;
    V3d v_gradient_;
};

}  // namespace raykiln::io::viewbsp
