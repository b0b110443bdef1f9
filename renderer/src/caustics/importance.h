#pragma once

#include <array>
#include <vector>

#include "caustics/photon_map.h"
#include "render_context.h"

namespace raykiln {

/// The samples that find light without photons. A small subject is judged by these, and not by the black
/// around it.
struct LitPart {
    double share = 1;
    double brightness = 0;
    /// About their variance, relative to the square of their brightness.
    double noise = 0;
};

/// How much the light at each place adds to the image, from where a few thousand paths would gather it (Peter
/// and Pietrek 1998, "Importance driven construction of photon maps"). They cover the whole image, so that a
/// crop learns the same.
class ViewImportance {
public:
    explicit ViewImportance(const RenderContext& context);

    /// About what a photon adds to the sum of the pixels' brightness. It fades far beyond the places that
    /// paths reach, which leads the emission density to a small view of a large scene.
    [[nodiscard]] double of(const Photon& photon, Detail detail) const;

    /// Of a pixel, without photons and without the brightest parts of the image.
    [[nodiscard]] double brightness() const { return brightness_; }
    [[nodiscard]] const LitPart& lit_part() const { return lit_; }
    [[nodiscard]] GatherRadii radii(Detail detail) const { return radii_[detail]; }
    /// The places that paths reach, and one of them.
    [[nodiscard]] const std::vector<V3f>& seen_points() const { return seen_points_; }
    [[nodiscard]] V3f seen_point() const {
        return seen_points_.empty() ? V3f(0) : seen_points_[seen_points_.size() / 2];
    }

private:
    /// Of one kind of importon.
    struct Density {
        CellIndex cells;
        /// Of the weights before each place of the sorted order.
        std::vector<double> sums;
    };

    double brightness_ = 0;
    LitPart lit_;
    std::vector<V3f> seen_points_;
    std::array<GatherRadii, details.size()> radii_;
    /// One for each `Detail` on surfaces, and then one for media.
    std::vector<Density> densities_;
};

}  // namespace raykiln
