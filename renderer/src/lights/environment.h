#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "raykiln/scene/diagnostics.h"
#include "raykiln/scene/light.h"

namespace raykiln {

/// In its own space, for a place of the unit square from the top left.
[[nodiscard]] V3d direction_in_environment(double across, double down);

/// The image of an `EnvironmentLight` in its own space, ready to be looked up and sampled.
struct EnvironmentMap {
    /// The weights of the four parts of a square of the image: top left, top right, bottom left, bottom
    /// right.
    using Quarters = std::array<float, 4>;

    /// A square of a level, which is weighed as a whole by what a surface makes of it. Kernels load four
    /// words.
    struct Region {
        std::uint32_t x = 0;
        std::uint32_t y = 0;
        std::uint32_t level = 0;
        /// Of the sampled flux.
        float share = 0;
        /// Weighted by flux, and so shorter than 1.
        V3f mean_direction{0};
        /// About how far a direction of it may be from the mean.
        float spread = 0;
        /// The mean direction, with a length of 1.
        V3f axis{0};
    };

    static constexpr std::size_t max_regions = 32;
    /// The finest level of a region. Every sampled sky has it.
    static constexpr std::uint32_t region_level = 4;

    explicit EnvironmentMap(const EnvironmentLight& light);

    /// What it was made from.
    std::shared_ptr<const Image> image;
    Rgb scale;
    /// Those too bright for a float, which are taken as black.
    std::size_t overflowed_texels = 0;

    std::uint32_t width = 0;
    std::uint32_t height = 0;
    /// Radiance, row by row from the top. One more at the end lets kernels load four words.
    std::vector<Rgb> texels{};

    /// Level k has 2^k by 2^k squares, row by row. The last level's weights are the density by area of the
    /// image. There are no levels if the sky is so even that the BSDF's own sampling is the best for it.
    std::vector<std::vector<Quarters>> levels{};
    /// They cover all that the levels sample.
    std::vector<Region> regions{};
    /// For each square of `region_level`, the number of its region, or 0 if it has none.
    std::array<std::uint32_t, 1U << 2 * region_level> region_of_square{};
    /// The brightness, summed over solid angle, that is left to the levels to sample.
    double sampled_flux = 0;
    /// Of the densities in solid angle with which they are sampled.
    float greatest_pdf = 0;
};

/// A map, turned into the world.
struct Environment {
    using Region = EnvironmentMap::Region;

    /// Takes `known` as its map if that was made from the same image, so turning a sky costs next to nothing.
    /// Throws `Error` if its placements have left it no rotation.
    explicit Environment(const EnvironmentLight& light,
                         const std::shared_ptr<const EnvironmentMap>& known = nullptr);

    std::shared_ptr<const EnvironmentMap> map;
    /// Its own x, y and z in the world.
    std::array<V3f, 3> axes{};
    /// The map's, with their directions in the world.
    std::vector<Region> regions{};
};

}  // namespace raykiln
