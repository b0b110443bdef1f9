#pragma once

#include <array>
#include <vector>

#include "caustics/photon_map.h"
#include "render_context.h"

namespace raykiln {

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
    /// About the variance of a sample without caustics, relative to the square of that.
    [[nodiscard]] double noise() const { return noise_; }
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
    double noise_ = 0;
    std::vector<V3f> seen_points_;
    std::array<GatherRadii, details.size()> radii_;
    /// One for each `Detail` on surfaces, and then one for media.
    std::vector<Density> densities_;
};

}  // namespace raykiln
