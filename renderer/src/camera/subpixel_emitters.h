#pragma once

// A subpixel emitter is a bright one that covers a small part of a pixel: a far lamp, or the edge of a near
// one. Few camera rays would hit it, each with a great value, so it gets a ray of its own, as a light does
// from a surface.

#include <cstdint>
#include <span>
#include <vector>

#include "camera/projection.h"
#include "lights/local_lights.h"
#include "raykiln/scene/settings.h"

namespace raykiln {

/// A triangle of the image that one light covers, within reach of one pixel's filter.
struct EmitterFragment {
    /// The row in the high half, and the column in the low.
    std::uint64_t pixel = 0;
    std::uint32_t light = 0;
    /// From the pixel's centre.
    Corners<V2f> corners{};
    float brightness = 0;
    /// The sum of area times brightness over the pixel's fragments, up to and with this one.
    float sum_so_far = 0;
};

/// The fragments of the whole image, so that a crop has the same. A camera with a lens has none.
class SubpixelEmitters {
public:
    SubpixelEmitters(const Projection& projection, const RenderSettings& settings, const Geometry& geometry,
                     const MaterialTable& materials, const LocalLights& lights);

    [[nodiscard]] bool empty() const { return fragments_.empty(); }

    /// In the order of their lights. Each of these lights is there with all that it covers of the pixel.
    [[nodiscard]] std::span<const EmitterFragment> at(std::uint32_t x, std::uint32_t y) const;

private:
    std::vector<EmitterFragment> fragments_;
};

}  // namespace raykiln
