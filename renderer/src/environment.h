#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/light.h"

namespace raykiln {

/// An `EnvironmentLight`, ready to be looked up and sampled.
struct Environment {
    /// The weights of the four parts of a square of the image: top left, top right, bottom left, bottom
    /// right.
    using Quarters = std::array<float, 4>;

    /// Throws `Error` for an image that is absent or malformed.
    Environment(const EnvironmentLight& light, Warnings& warnings);

    /// Its own x, y and z in the world.
    std::array<V3f, 3> axes{};
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    /// Radiance, row by row from the top. One more at the end lets kernels load four words.
    std::vector<Rgb> texels{};

    /// Level k has 2^k by 2^k squares, row by row. The last level's weights are the density by area of the
    /// image. There are no levels if the sky is so even that the BSDF's own sampling is the best for it.
    std::vector<std::vector<Quarters>> levels{};
    /// The brightness, summed over solid angle, that is left to the levels to sample.
    double sampled_flux = 0;
};

}  // namespace raykiln
